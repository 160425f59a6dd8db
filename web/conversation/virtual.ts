import { type RefCallback, type RefObject, useCallback, useLayoutEffect, useMemo, useReducer, useState } from "react";
import { flushSync } from "react-dom";
import { type Offset, useOffset } from "./offset.ts";
import type { Row } from "./rows.ts";

/** Rows beyond each edge of the view. A short conversation is then whole, for the browser's find and for a selection. */
const OVERSCAN = 30;
const SHORTEST_ROW_PX = 30;
/** Room for "Show earlier". It is no row, because the first row in view is what an older page must not move. */
export const ROOM_ABOVE_PX = 44;

const ESTIMATES: Record<Row["kind"], number> = {
  prompt: 96,
  step: 36,
  result: 120,
  postscript: 48,
  fold: 32,
  findings: 160,
  checks: 90,
  changes: 120,
  problem: 120,
  footer: 56,
  activity: 40,
};

/** Where a row lies in the list. */
export type Slot = { key: string; index: number; start: number; size: number; end: number };

type Options = {
  scroller: RefObject<HTMLElement | null>;
  list: RefObject<HTMLElement | null>;
  rows: Row[];
  /** Draws the last rows, and leaves the scroll position alone. */
  following: boolean;
  /** This row stays drawn, or the keyboard would lose its place. */
  focused: string | undefined;
};

export type Virtual = {
  /** The rows to draw, and the height of those that follow them. */
  items: Slot[];
  roomBelow: number;
  /** Rows before this index take the height that the list believes, so one that is yet to be measured pushes nothing. */
  firstFree: number;
  /** A ref for each row's content, which must have a `data-index`. */
  measure: RefCallback<HTMLElement>;
  /** How far down the list the view begins. */
  top: Offset["get"];
  inView(): Slot[];
  /** Brings a row to the top, less `offset` pixels. */
  show(index: number, offset: number): void;
  onScroll(): void;
};

/** What the last drawing left. */
type Drawn = {
  slots: Slot[];
  /** The rows that were in view. The first of them that is still there must not move. */
  held: Slot[];
  target?: { key: string; offset: number } | undefined;
};

function slotsOf(rows: Row[], sizes: Map<string, number>): Slot[] {
  let end = ROOM_ABOVE_PX;
  return rows.map(({ key, kind }, index) => {
    const [start, size] = [end, sizes.get(key) ?? ESTIMATES[kind]];
    end += size;
    return { key, index, start, size, end };
  });
}

/** The slots that a view from `top` meets. Beyond the end, that is the last one. */
function within(slots: Slot[], top: number, height: number): Slot[] {
  const met = slots.filter(({ start, end }) => end > top && start < top + height);
  return met.length > 0 ? met : top > ROOM_ABOVE_PX ? slots.slice(-1) : slots.slice(0, 1);
}

/** Where the view must begin, now that the rows lie in `slots`, to show what it did from `top`. */
function topIn(slots: Slot[], { held, target }: Drawn, top: number): number {
  const startOf = (key: string | undefined): number | undefined => slots.find((slot) => slot.key === key)?.start;
  const sought = target && startOf(target.key);
  if (target && sought !== undefined) return sought + target.offset;
  for (const { key, start } of held) {
    const now = startOf(key);
    if (now !== undefined) return top + now - start;
  }
  return top;
}

/** Picks the rows to draw, and holds the first in view still, whatever comes, goes or is measured above it. */
export function useVirtual({ scroller, list, rows, following, focused }: Options): Virtual {
  const offset = useOffset(scroller, list);
  const [version, redraw] = useReducer((count: number) => count + 1, 0);
  const [{ drawn, sizes, fresh, observer, note }] = useState(() => {
    const last: Drawn = { slots: [], held: [] };
    const heights = new Map<string, number>();
    /** Says whether that is news. A hidden row has no height to note. */
    function noteHeight(row: Element, height: number): boolean {
      const key = last.slots[Number(row.getAttribute("data-index"))]?.key;
      if (key === undefined || !row.clientWidth || heights.get(key) === height) return false;
      heights.set(key, height);
      return true;
    }
    const resizes = new ResizeObserver((entries) => {
      const changed = entries.filter(({ target, contentRect, borderBoxSize: [box] }) =>
        noteHeight(target, box?.blockSize ?? contentRect.height),
      );
      if (changed.length > 0) redraw();
    });
    return { drawn: last, sizes: heights, fresh: new Set<Element>(), observer: resizes, note: noteHeight };
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: `version` stands for the content of `sizes`
  const slots = useMemo(() => slotsOf(rows, sizes), [rows, version]);

  const viewFrom = (top: number, among: Slot[]): Slot[] => within(among, top, scroller.current?.clientHeight ?? 0);
  const before = following ? 0 : offset.get();
  const top = following ? 0 : topIn(slots, drawn, before);
  const shown = following ? slots.slice(-Math.ceil(innerHeight / SHORTEST_ROW_PX)) : viewFrom(top, slots);
  // An older page also fills the room above the first row, with rows whose heights are guesses so far.
  const known = shown.findIndex(({ key }) => (drawn.target ? key === drawn.target.key : sizes.has(key)));
  const held = following ? [] : shown.slice(Math.max(0, known));

  const [first, last] = [(shown[0]?.index ?? 0) - OVERSCAN, (shown.at(-1)?.index ?? 0) + OVERSCAN];
  const items = slots.filter(({ key, index }) => (index >= first && index <= last) || key === focused);

  useLayoutEffect(() => {
    if (top !== before) offset.set(top);
    Object.assign(drawn, { slots, held });
    // Not rounded, as `offsetHeight` is: over many rows that adds up to a jump.
    const measured = [...fresh].filter((row) => note(row, row.getBoundingClientRect().height));
    fresh.clear();
    if (measured.length > 0) redraw();
    else drawn.target = undefined;
  });

  const measure = useCallback(
    (row: HTMLElement | null) => {
      if (!row) return undefined;
      fresh.add(row);
      observer.observe(row, { box: "border-box" });
      return () => observer.unobserve(row);
    },
    [fresh, observer],
  );

  const inView = (): Slot[] => viewFrom(offset.get(), drawn.slots);
  return {
    items,
    roomBelow: (slots.at(-1)?.end ?? 0) - (items.at(-1)?.end ?? 0),
    firstFree: held[0]?.index ?? 0,
    measure,
    top: offset.get,
    inView,
    show(index, distance) {
      const key = rows[index]?.key;
      drawn.target = key === undefined ? undefined : { key, offset: distance };
      redraw();
    },
    onScroll() {
      if (!following && inView()[0]?.key !== drawn.held[0]?.key) flushSync(redraw);
    },
  };
}
