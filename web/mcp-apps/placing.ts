import { type PointerEvent, type RefObject, useLayoutEffect } from "react";
import { heights, type Mode, setFor } from "./stage.ts";

const px = (value: number): string => `${value}px`;

/** Calls `follow` now, and whenever the slot may have moved: then it or something around it has a new size, or scrolled. */
function watch(slot: HTMLElement, follow: () => void): () => void {
  const observer = new ResizeObserver(follow);
  for (let box: HTMLElement | null = slot; box; box = box.parentElement) observer.observe(box);
  addEventListener("scroll", follow, true);
  follow();
  return () => {
    observer.disconnect();
    removeEventListener("scroll", follow, true);
  };
}

function coverRow(box: HTMLElement, slot: HTMLElement, app: string): () => void {
  const stop = watch(slot, () => {
    const scroller = box.parentElement;
    if (!scroller || !slot.isConnected) return;
    const [{ top, left, width }, origin] = [slot.getBoundingClientRect(), scroller.getBoundingClientRect()];
    const place = { top: px(top - origin.top + scroller.scrollTop), left: px(left - origin.left), width: px(width) };
    Object.assign(box.style, place);
  });
  const observer = new ResizeObserver(() => setFor(heights, app, box.offsetHeight));
  observer.observe(box);
  return () => {
    stop();
    observer.disconnect();
  };
}

function coverPane(box: HTMLElement, slot: HTMLElement): () => void {
  return watch(slot, () => {
    const { top, left, width, height } = slot.getBoundingClientRect();
    Object.assign(box.style, { top: px(top), left: px(left), width: px(width), height: px(height) });
  });
}

/** What a box covers must take no keys, or a person could write and send a message that they cannot see. */
function coverWindow(box: HTMLElement): () => void {
  const covered: Element[] = [];
  for (let inner = box; inner.parentElement && inner !== document.body; inner = inner.parentElement) {
    const others = [...inner.parentElement.children].filter((other) => other !== inner);
    covered.push(...others.filter((other) => !other.matches("[inert], [popover], dialog")));
  }
  for (const other of covered) other.toggleAttribute("inert", true);
  if (!box.contains(document.activeElement)) box.focus({ preventScroll: true });
  return () => {
    for (const other of covered) other.toggleAttribute("inert", false);
  };
}

/** Keeps an app's box where its mode has it, by styles alone. */
export function usePlacing(ref: RefObject<HTMLElement | null>, app: string, mode: Mode, slot?: HTMLElement): void {
  useLayoutEffect(() => {
    const box = ref.current;
    if (!box) return undefined;
    box.popover = mode === "inline" ? null : "manual";
    if (box.popover) box.togglePopover(true);
    const stop = slot && (mode === "inline" ? coverRow(box, slot, app) : coverPane(box, slot));
    const uncover = mode === "fullscreen" ? coverWindow(box) : undefined;
    return () => {
      stop?.();
      uncover?.();
      box.style.cssText = "";
    };
  }, [ref, app, mode, slot]);
}

/** Lets a floating box be dragged by its bar. It stays in the window, also when that shrinks. */
export function startDrag({
  currentTarget: bar,
  target,
  pointerId,
  clientX,
  clientY,
}: PointerEvent<HTMLElement>): void {
  const box = bar.parentElement;
  if (!box || (target instanceof Element && target.closest("button"))) return;
  const { top, left, width, height } = box.getBoundingClientRect();
  const drag = (event: globalThis.PointerEvent): void => {
    box.style.left = `clamp(0px, ${px(left + event.clientX - clientX)}, 100vw - ${px(width)})`;
    box.style.top = `clamp(0px, ${px(top + event.clientY - clientY)}, 100dvh - ${px(height)})`;
  };
  bar.setPointerCapture(pointerId);
  bar.addEventListener("pointermove", drag);
  bar.addEventListener("lostpointercapture", () => bar.removeEventListener("pointermove", drag), { once: true });
}
