import { type ComponentProps, type KeyboardEvent, type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { indexAfterKey } from "../ui/arrow-keys.ts";

/** How far beyond the view rows are drawn, and how far the view moves before they are drawn anew. In rem. */
const MARGIN = 24;
const STEP = 8;

export type Windowed = { key: string };

type Props<Row extends Windowed> = Omit<ComponentProps<"ul">, "children"> & {
  rows: Row[];
  /** In rem. Nothing is measured, so the cost of a frame does not grow with the list. */
  heightOf(row: Row): number;
  levelOf?(row: Row): number;
  /** The row that Tab enters at, until another has had the focus. */
  entry?: string | undefined;
  /** Hears of the rows that are drawn, to load what they need. */
  onShow(rows: Row[]): void;
  /** Hears the keys that the list does not use. To take one, it gives the key of the row to focus. */
  onKey?(event: KeyboardEvent, row: Row): string | undefined;
  /** A row's controls take `tabIndex`, so that the list is one stop for Tab. The first one is what the arrows reach. */
  children(row: Row, tabIndex: number): ReactNode;
};

/** The list item that an event happened in, and its row. */
export function rowAt<Row extends Windowed>(rows: Row[], target: unknown): [Row, HTMLElement] | [] {
  const item = target instanceof Element ? target.closest<HTMLElement>("[data-row]") : null;
  const row = item && rows.find(({ key }) => key === item.dataset.row);
  return row ? [row, item] : [];
}

function controlOf(scroller: HTMLElement | null, key: string | undefined): HTMLElement | undefined {
  return scroller?.querySelector<HTMLElement>(`[data-row="${key}"] :is(a, button)`) ?? undefined;
}

/** A list of any length, of which only the part in view and the row with the focus are in the document. */
export function WindowedList<Row extends Windowed>(props: Props<Row>): ReactNode {
  const { rows, heightOf, levelOf, entry, onShow, onKey, className = "", children, ...list } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const [from, setFrom] = useState(0);
  const [focused, setFocused] = useState<string>();
  const focusedIndex = useRef(0);

  const tops = useMemo(() => {
    let top = 0;
    return [0, ...rows.map((row) => (top += heightOf(row)))];
  }, [rows, heightOf]);
  const indexOf = (key: string | undefined): number => rows.findIndex((row) => row.key === key);

  // No screen is taller than this, so a resize needs no new rows.
  const until = from + STEP + Math.max(screen.height, innerHeight) / remPx() + MARGIN;
  const start = Math.min(from, (tops.at(-1) ?? 0) - STEP) - MARGIN;
  const inView = rows.flatMap((_, index) => (tops[index] >= start && tops[index] <= until ? index : []));
  const active = [indexOf(focused), indexOf(entry)].find((index) => index >= 0) ?? 0;
  const drawn = [...new Set([...inView, active])].filter((index) => rows[index]).sort((a, b) => a - b);

  useEffect(() => {
    onShow(inView.map((index) => rows[index]));
  });

  // A row that goes while it has the focus hands it to the one that takes its place.
  useLayoutEffect(() => {
    if (indexOf(focused) >= 0) focusedIndex.current = indexOf(focused);
    else if (focused && document.activeElement === document.body) {
      const heir = rows[Math.min(focusedIndex.current, rows.length - 1)];
      controlOf(scroller.current, heir?.key)?.focus({ preventScroll: true });
    }
  });

  return (
    <div
      ref={scroller}
      className={`min-h-0 flex-1 overflow-y-auto overscroll-contain ${className}`}
      onScroll={(event) => setFrom(Math.floor(event.currentTarget.scrollTop / remPx() / STEP) * STEP)}
    >
      <ul
        {...list}
        className="relative"
        style={{ height: `${tops.at(-1)}rem` }}
        onFocus={(event) => setFocused(rowAt(rows, event.target)[0]?.key)}
        onKeyDown={(event) => {
          const next = indexAfterKey(event, active, rows.length);
          const key = next === undefined ? onKey?.(event, rows[active]) : rows[next].key;
          if (key === undefined) return;
          event.preventDefault();
          flushSync(() => setFocused(key));
          controlOf(scroller.current, key)?.focus();
        }}
      >
        {drawn.map((index) => (
          <li
            key={rows[index].key}
            data-row={rows[index].key}
            aria-level={levelOf?.(rows[index])}
            className="group/row absolute inset-x-0 flex"
            style={{ top: `${tops[index]}rem`, height: `${heightOf(rows[index])}rem` }}
          >
            {children(rows[index], index === active ? 0 : -1)}
          </li>
        ))}
      </ul>
    </div>
  );
}

let rootStyle: CSSStyleDeclaration | undefined;

function remPx(): number {
  rootStyle ??= getComputedStyle(document.documentElement);
  return Number.parseFloat(rootStyle.fontSize);
}
