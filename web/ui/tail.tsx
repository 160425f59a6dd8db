import { ArrowDown } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { t } from "../language/text.ts";
import { Button } from "./button.tsx";

export const AT_END_PX = 24;
const NEAR_START_PX = 400;
/** Pages can fold to nothing. Past this many in a row, only a person's scroll or click loads more. */
const UNASKED_PAGES = 5;

type TailProps = {
  label: string;
  /** The position of the first entry shown. Above 1, there are older ones. */
  oldest?: number;
  loadOlder?: () => void;
  className?: string;
  children: ReactNode;
};

export function distanceToEnd(element: HTMLElement): number {
  return element.scrollHeight - element.scrollTop - element.clientHeight;
}

export function ToEnd({ onClick }: { onClick(): void }): ReactNode {
  return (
    <div className="absolute bottom-3 left-1/2 flex -translate-x-1/2 rounded-md bg-raised shadow-float">
      <Button icon={ArrowDown} label={t("Go to the end")} onClick={onClick} />
    </div>
  );
}

/** Whether a click is about to expand something, which must then stay under the pointer. */
export function expands({ target }: { target: EventTarget }): boolean {
  return target instanceof Element && target.closest("[aria-expanded=false]") !== null;
}

/** Scrolls content that grows at both ends: it follows the end until one scrolls up, and holds its place on a page. */
export function Tail({ label, oldest = 1, loadOlder, className = "", children }: TailProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const place = useRef({ following: true, top: 0, height: 0, oldest, unaskedPages: 0 }).current;
  const [away, setAway] = useState(false);

  function follow(): void {
    place.following = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  function onScroll(element: HTMLElement): void {
    const wentUp = element.scrollTop < place.top;
    place.top = element.scrollTop;
    if (distanceToEnd(element) < AT_END_PX) place.following = true;
    else if (wentUp) place.following = false;
    setAway(!place.following);
    if (wentUp && element.scrollTop < NEAR_START_PX) loadOlder?.();
  }

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    if (oldest < place.oldest) element.scrollTop = place.top + element.scrollHeight - place.height;
    if (place.following) element.scrollTop = element.scrollHeight;
    Object.assign(place, { oldest, top: element.scrollTop, height: element.scrollHeight });
    if (oldest > 1 && element.scrollTop < NEAR_START_PX && place.unaskedPages++ < UNASKED_PAGES) loadOlder?.();
  }, [oldest, loadOlder, place]);

  useEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return undefined;
    const observer = new ResizeObserver(() => {
      if (place.following) element.scrollTop = element.scrollHeight;
      place.following = distanceToEnd(element) < AT_END_PX;
      place.height = element.scrollHeight;
      setAway(!place.following);
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, [place]);

  return (
    <div className={`relative flex min-h-0 flex-col ${className}`}>
      <section
        ref={scroller}
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="relative min-h-0 flex-1 overflow-x-hidden overflow-y-auto [overflow-anchor:none]"
        onScroll={(event) => onScroll(event.currentTarget)}
        onClickCapture={(event) => {
          if (expands(event)) place.following = false;
        }}
      >
        <div>
          {oldest > 1 && (
            <div className="pt-2 text-center">
              <Button look="quiet" onClick={loadOlder}>
                {t("Show earlier")}
              </Button>
            </div>
          )}
          {children}
        </div>
      </section>
      {away && <ToEnd onClick={follow} />}
    </div>
  );
}
