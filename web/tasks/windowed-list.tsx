import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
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
  /** The row that is brought into view, and that Tab enters at until another has had the focus. */
  entry?: string | undefined;
  /** Hears of the rows that are drawn, to load what they need. */
  onShow(rows: Row[]): void;
  /** Hears the keys that the list does not use. To take one, it gives the key of the row to focus. */
  onKey?(event: KeyboardEvent, row: Row): string | undefined;
  /** A row's controls take `tabIndex`, so that the list is one stop for Tab. The first one is what the arrows reach. */
  children(row: Row, tabIndex: number): ReactNode;
};

type Slot<Row> = { row: Row; index: number; top: number; height: number };

function layOut<Row>(rows: Row[], heightOf: (row: Row) => number): { slots: Slot<Row>[]; total: number } {
  let total = 0;
  const slots = rows.map((row, index) => {
    const slot = { row, index, top: total, height: heightOf(row) };
    total += slot.height;
    return slot;
  });
  return { slots, total };
}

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

  const { slots, total } = useMemo(() => layOut(rows, heightOf), [rows, heightOf]);
  const slotOf = (key: string | undefined): Slot<Row> | undefined => slots.find(({ row }) => row.key === key);

  // No view is taller than the screen, so a resize needs no new rows.
  const start = Math.min(from, total) - MARGIN;
  const end = from + STEP + Math.max(screen.height, innerHeight) / remPx() + MARGIN;
  const isInView = ({ top }: Slot<Row>): boolean => top >= start && top <= end;
  const active = slotOf(focused) ?? slotOf(entry) ?? slots[0];
  const drawn = slots.filter((slot) => slot === active || isInView(slot));

  useEffect(() => {
    onShow(drawn.filter(isInView).map(({ row }) => row));
  });

  // Only a new entry is brought into view: the list must not jump when the same one moves.
  const reveal = useEffectEvent((key: string | undefined) => {
    const [slot, view] = [slotOf(key), scroller.current];
    if (!slot || !view) return;
    const lowest = (slot.top + slot.height) * remPx() - view.clientHeight;
    view.scrollTop = Math.min(slot.top * remPx(), Math.max(view.scrollTop, lowest));
  });
  useEffect(() => reveal(entry), [entry]);

  // A row that goes while it has the focus hands it to the one that takes its place.
  useLayoutEffect(() => {
    if (active && active.row.key === focused) focusedIndex.current = active.index;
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
        style={{ height: `${total}rem` }}
        onFocus={(event) => setFocused(rowAt(rows, event.target)[0]?.key)}
        onKeyDown={(event) => {
          if (!active) return;
          const next = indexAfterKey(event, active.index, rows.length);
          const key = next === undefined ? onKey?.(event, active.row) : rows[next]?.key;
          if (key === undefined) return;
          event.preventDefault();
          flushSync(() => setFocused(key));
          controlOf(scroller.current, key)?.focus();
        }}
      >
        {drawn.map(({ row, index, top, height }) => (
          // biome-ignore lint/a11y/useAriaPropsSupportedByRole: ARIA 1.2 gives list items a level
          <li
            key={row.key}
            data-row={row.key}
            aria-level={levelOf?.(row)}
            className="group/row absolute inset-x-0 flex"
            style={{ top: `${top}rem`, height: `${height}rem` }}
          >
            {children(row, index === active?.index ? 0 : -1)}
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
