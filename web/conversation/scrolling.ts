import { defaultRangeExtractor, type Range, useVirtualizer, type VirtualItem } from "@tanstack/react-virtual";
import { type RefObject, useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import { AT_END_PX, distanceToEnd } from "../ui/tail.tsx";
import { type Anchor, anchorOf, topWithin } from "./anchor.ts";
import type { Place } from "./reading.ts";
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
  fold: 32,
  checks: 90,
  changes: 120,
  problem: 120,
  footer: 56,
  activity: 40,
};

type Seen = { following: boolean; top: number; scrolledTo: number; anchor?: Anchor | undefined };

export type Scrolling = {
  scroller: RefObject<HTMLElement | null>;
  list: RefObject<HTMLDivElement | null>;
  /** The rows to draw, and the height of those that follow them. */
  items: VirtualItem[];
  roomBelow: number;
  /** Rows before this index take the height that the list believes, so one that is yet to be measured pushes nothing. */
  firstFree: number;
  measure(row: Element | null): void;
  /** Whether the view keeps to the end. Otherwise it keeps to what it shows. */
  following: boolean;
  follow(): void;
  letGo(): void;
  /** Brings a row to the top, less `offset` pixels. */
  show(index: number, offset: number): void;
  /** The rows in view, or none while the view follows the end. */
  beingRead(): Row[];
  place(): Place | undefined;
  /** Says whether the person went up. */
  onScroll(): boolean;
};

/**
 * A virtual list with two states. While it follows the end, it draws the last rows and sets the scroll position itself.
 * Otherwise the virtualiser holds the first row in view still, whatever comes, goes or is measured above it.
 */
export function useScrolling(rows: Row[], focused: string | undefined): Scrolling {
  const scroller = useRef<HTMLElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const [following, setFollowing] = useState(true);
  const [target, setTarget] = useState<{ index: number; offset: number }>();
  const seen = useRef<Seen>({ following, top: 0, scrolledTo: 0 }).current;

  const rangeExtractor = useCallback(
    (range: Range): number[] => {
      const startIndex = Math.max(0, range.count - Math.ceil(innerHeight / SHORTEST_ROW_PX));
      const drawn = defaultRangeExtractor(following ? { ...range, startIndex, endIndex: range.count - 1 } : range);
      // The row that has the focus stays, or the keyboard would lose its place.
      const kept = focused === undefined ? -1 : rows.findIndex(({ key }) => key === focused);
      return kept < 0 || drawn.includes(kept) ? drawn : [...drawn, kept].sort((a, b) => a - b);
    },
    [rows, following, focused],
  );
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => ESTIMATES[rows[index]?.kind ?? "step"],
    // Its own measure is rounded, and over many rows in the flow that adds up to a jump.
    measureElement: (row, entry) => entry?.borderBoxSize[0]?.blockSize ?? row.getBoundingClientRect().height,
    rangeExtractor,
    overscan: OVERSCAN,
    paddingStart: ROOM_ABOVE_PX,
    scrollPaddingStart: -(target?.offset ?? 0),
    anchorTo: following ? "start" : "end",
    // Its own way of following would carry off what a person expands near the end.
    scrollEndThreshold: -1,
  });
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = ({ key, index, start, end }) => {
    const top = virtualizer.scrollOffset ?? 0;
    if (following) return false;
    if (virtualizer.itemSizeCache.has(key)) return end <= top;
    // An older page also fills the room above the first row. What a fold line opens there belongs below it.
    return start < top + (rows[index - 1]?.kind === "fold" ? 0 : ROOM_ABOVE_PX);
  };

  const choose = useCallback(
    (follows: boolean): void => {
      if (follows !== seen.following) setFollowing(follows);
      seen.following = follows;
    },
    [seen],
  );

  /** Runs after every scroll, drawing and resize. */
  const look = useCallback((): void => {
    const element = scroller.current;
    if (!element?.clientWidth || !list.current) return;
    // When content shrinks, the browser goes up too, but only as far as the new end.
    const wentUp = element.scrollTop < seen.top - 1 && distanceToEnd(element) > 2;
    if (wentUp) choose(false);
    if (seen.following && distanceToEnd(element) >= 1) element.scrollTop = element.scrollHeight;
    seen.top = element.scrollTop;
    if (seen.following) seen.anchor = undefined;
    else if ((seen.anchor?.width ?? element.clientWidth) === element.clientWidth) {
      seen.anchor = anchorOf(element, list.current);
    }
  }, [seen, choose]);

  useLayoutEffect(look);

  useLayoutEffect(() => {
    if (target) virtualizer.scrollToIndex(target.index, { align: "start" });
  }, [target, virtualizer]);

  // This observer is made after the virtualiser's, so it sees what that one has left to do.
  useEffect(() => {
    const element = scroller.current;
    if (!element || !list.current) return undefined;
    const observer = new ResizeObserver(() => {
      const { anchor } = seen;
      if (!element.clientWidth) return;
      if (anchor && anchor.width !== element.clientWidth) {
        if (anchor.element.isConnected) element.scrollTop += topWithin(element, anchor.element) - anchor.top;
        anchor.width = element.clientWidth;
      }
      if (distanceToEnd(element) < 1) choose(true);
      look();
    });
    observer.observe(element);
    observer.observe(list.current);
    return () => observer.disconnect();
  }, [seen, look, choose]);

  const items = virtualizer.getVirtualItems();

  function inView(): VirtualItem[] {
    const { scrollTop = 0, clientHeight = 0 } = scroller.current ?? {};
    return seen.following ? [] : items.filter(({ start, end }) => end > scrollTop && start < scrollTop + clientHeight);
  }

  return {
    scroller,
    list,
    items,
    roomBelow: virtualizer.getTotalSize() - (items.at(-1)?.end ?? 0),
    firstFree: following ? 0 : (virtualizer.range?.startIndex ?? 0),
    measure: virtualizer.measureElement,
    following,
    follow() {
      virtualizer.cancelScroll();
      seen.top = 0;
      choose(true);
    },
    letGo: () => choose(false),
    show(index, offset) {
      choose(false);
      setTarget({ index, offset });
    },
    beingRead: () => inView().flatMap(({ index }) => rows[index] ?? []),
    place() {
      const [first] = inView();
      const row = first && rows[first.index];
      return row && { key: row.key, position: row.position, offset: seen.top - first.start };
    },
    onScroll() {
      const element = scroller.current;
      if (!element) return false;
      // A drawing may have looked since the last event, so this keeps a position of its own.
      const moved = element.scrollTop - seen.scrolledTo;
      seen.scrolledTo = element.scrollTop;
      look();
      if (moved > 0 && distanceToEnd(element) < AT_END_PX) choose(true);
      return moved < 0 && !seen.following;
    },
  };
}
