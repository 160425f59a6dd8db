import { type RefObject, useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import { AT_END_PX, distanceToEnd } from "../ui/tail.tsx";
import { type Anchor, anchorOf, topWithin } from "./anchor.ts";
import type { Place } from "./reading.ts";
import type { Row } from "./rows.ts";
import { type Slot, useVirtual, type Virtual } from "./virtual.ts";

type Seen = { following: boolean; top: number; scrolledTo: number; anchor?: Anchor | undefined };

export type Scrolling = Omit<Virtual, "inView" | "onScroll"> & {
  scroller: RefObject<HTMLElement | null>;
  list: RefObject<HTMLDivElement | null>;
  /** Whether the view keeps to the end. Otherwise it keeps to what it shows. */
  following: boolean;
  follow(): void;
  letGo(): void;
  /** The rows in view, or none while the view follows the end. */
  beingRead(): Row[];
  place(): Place | undefined;
  /** Says whether the person went up. */
  onScroll(): boolean;
};

/**
 * A virtual list with two states. While it follows the end, it draws the last rows and sets the scroll position itself.
 * Otherwise it keeps to what it shows.
 */
export function useScrolling(rows: Row[], focused: string | undefined): Scrolling {
  const scroller = useRef<HTMLElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const [following, setFollowing] = useState(true);
  const seen = useRef<Seen>({ following, top: 0, scrolledTo: 0 }).current;
  const virtual = useVirtual({ scroller, list, rows, following, focused });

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

  const inView = (): Slot[] => (seen.following ? [] : virtual.inView());

  return {
    ...virtual,
    scroller,
    list,
    following,
    follow() {
      seen.top = 0;
      choose(true);
    },
    letGo: () => choose(false),
    show(index, offset) {
      choose(false);
      virtual.show(index, offset);
    },
    beingRead: () => inView().flatMap(({ index }) => rows[index] ?? []),
    place() {
      const [first] = inView();
      const row = first && rows[first.index];
      return row && { key: row.key, position: row.position, offset: virtual.top() - first.start };
    },
    onScroll() {
      const element = scroller.current;
      if (!element) return false;
      // A drawing may have looked since the last event, so this keeps a position of its own.
      const moved = element.scrollTop - seen.scrolledTo;
      seen.scrolledTo = element.scrollTop;
      look();
      if (moved > 0 && distanceToEnd(element) < AT_END_PX) choose(true);
      virtual.onScroll();
      return moved < 0 && !seen.following;
    },
  };
}
