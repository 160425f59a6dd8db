import { createStore, useStore } from "../sync/store.ts";
import { useRoomForSidebar } from "../ui/media.ts";

/** Less height than this is what a phone's keyboard leaves. */
const SHORT_PX = 540;

const isShort = createStore(innerHeight < SHORT_PX);

/** Whether the bar along the bottom is there. It gives its room up to the keyboard. */
export function useThumbBar(): boolean {
  const wide = useRoomForSidebar();
  return !useStore(isShort) && !wide;
}

/** Safari lays the keyboard over the page instead of resizing it, which would hide the composer. */
export function fitVisibleViewport(): void {
  const viewport = window.visualViewport;
  if (!viewport) return;
  const { style } = document.documentElement;
  const fit = (): void => {
    const zoomed = viewport.scale > 1.01;
    style.setProperty("--viewport-height", zoomed ? null : `${viewport.height}px`);
    style.setProperty("--viewport-top", zoomed ? null : `${viewport.offsetTop}px`);
    isShort.set(viewport.height * viewport.scale < SHORT_PX);
  };
  viewport.addEventListener("resize", fit);
  viewport.addEventListener("scroll", fit);
}
