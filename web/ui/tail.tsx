import { ArrowDown } from "lucide-react";
import { createContext, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { Button } from "./button.tsx";

const AT_END_PX = 24;
const NEAR_START_PX = 400;
/** Pages can fold to nothing. Past this many in a row, only a person's scroll or click loads more. */
const UNASKED_PAGES = 5;

/** Whether the reader of the enclosing `Tail` has scrolled away from its end. */
export const AwayFromEnd = createContext(false);

type TailProps = {
  label: string;
  /** The position of the first entry shown. Above 1, there are older ones. */
  oldest?: number;
  loadOlder?: () => void;
  /** A change of this value brings the end back into view. */
  epoch?: number;
  className?: string;
  children: ReactNode;
};

function distanceToEnd(element: HTMLElement): number {
  return element.scrollHeight - element.scrollTop - element.clientHeight;
}

/** Scrolls content that grows at both ends: it follows the end until one scrolls up, and holds its place on a page. */
export function Tail({ label, oldest = 1, loadOlder, epoch, className = "", children }: TailProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const place = useRef({ following: true, top: 0, height: 0, oldest, epoch, unaskedPages: 0 }).current;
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
    if (epoch !== place.epoch) place.following = true;
    if (oldest < place.oldest) element.scrollTop = place.top + element.scrollHeight - place.height;
    if (place.following) element.scrollTop = element.scrollHeight;
    Object.assign(place, { oldest, epoch, top: element.scrollTop, height: element.scrollHeight });
    if (oldest > 1 && element.scrollTop < NEAR_START_PX && place.unaskedPages++ < UNASKED_PAGES) loadOlder?.();
  }, [oldest, epoch, loadOlder, place]);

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
        onClickCapture={({ target }) => {
          // What a person expands must stay under their pointer.
          if (target instanceof Element && target.closest("[aria-expanded=false]")) place.following = false;
        }}
      >
        <div>
          {oldest > 1 && (
            <div className="pt-2 text-center">
              <Button look="quiet" onClick={loadOlder}>
                Show earlier
              </Button>
            </div>
          )}
          <AwayFromEnd value={away}>{children}</AwayFromEnd>
        </div>
      </section>
      {away && (
        <div className="absolute bottom-3 left-1/2 flex -translate-x-1/2 rounded-md bg-raised shadow-float">
          <Button icon={ArrowDown} label="Go to the end" onClick={follow} />
        </div>
      )}
    </div>
  );
}
