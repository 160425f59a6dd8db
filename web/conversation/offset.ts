import { type RefObject, useEffect, useMemo, useRef } from "react";

/** A view that has not scrolled for this long, with no finger on it, has stopped gliding. */
const REST_MS = 150;

export type Offset = { get(): number; set(top: number): void };

/**
 * How far down its list a scroller stands. Setting the scroll position would end the glide of a finger's flick on iOS,
 * so until the view rests, the list is moved by its margin instead.
 */
export function useOffset(scroller: RefObject<HTMLElement | null>, list: RefObject<HTMLElement | null>): Offset {
  const state = useRef({ isGliding: false, margin: 0, remainder: 0 }).current;

  const offset = useMemo<Offset>(
    () => ({
      get: () => (scroller.current?.scrollTop ?? 0) - state.margin + state.remainder,
      set(top) {
        const element = scroller.current;
        if (!element || !list.current) return;
        // A finger cannot go on from the top, so there it gets its room at once.
        const waits = state.isGliding && element.scrollTop > 0;
        state.margin = waits ? element.scrollTop - top : 0;
        list.current.style.marginTop = `${state.margin}px`;
        if (!waits) element.scrollTop = top;
        // Scroll positions are rounded, and over many corrections that adds up to a jump.
        const missed = top - element.scrollTop;
        state.remainder = !waits && Math.abs(missed) < 1 ? missed : 0;
      },
    }),
    [scroller, list, state],
  );

  useEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    let isTouched = false;
    let timer: number | undefined;
    function settle(): void {
      if (state.margin !== 0) offset.set(offset.get());
    }
    function rest(): void {
      state.isGliding = false;
      settle();
    }
    function notice(event: Event): void {
      if ("touches" in event) isTouched = event.type === "touchstart";
      if (isTouched && event.type === "scroll") state.isGliding = true;
      if (element && element.scrollTop <= 0) settle();
      clearTimeout(timer);
      // A finger that rests is as good as none, and a row that is dropped takes its `touchend` with it.
      if (state.isGliding) timer = window.setTimeout(rest, REST_MS);
    }
    const listening = new AbortController();
    for (const type of ["touchstart", "touchend", "touchcancel", "scroll"]) {
      element.addEventListener(type, notice, { passive: true, signal: listening.signal });
    }
    return () => {
      listening.abort();
      clearTimeout(timer);
    };
  }, [scroller, state, offset]);

  return offset;
}
