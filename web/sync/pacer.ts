/** Text is drawn at most this often. A reader cannot tell, and the page is idle for most of the time. */
const FRAME_MS = 60;
/** A person is typing for this long after a key. */
const TYPING_MS = 500;
/** While they are, text is drawn at most this often. */
const TYPING_FRAME_MS = 400;

/** Long enough that the pause between two words does not set spinners off again. */
const STILL_MS = 1500;

let stillness: ReturnType<typeof setTimeout> | undefined;

/** While anything turns, the browser makes every frame, and each key has to wait its turn among them. */
function holdSpinners(): void {
  const hold = (isHeld: boolean): boolean => document.body.toggleAttribute("data-typing", isHeld);
  hold(true);
  clearTimeout(stillness);
  stillness = setTimeout(hold, STILL_MS, false);
}

export type Pacer = {
  /** Runs `draw` now or soon, in place of any that still waits. */
  show(isUrgent: boolean, draw: () => void): void;
  stop(): void;
};

/** Draws a stream in the gaps of a person's typing: right after a key has been painted, when the next is furthest off. */
export function createPacer(): Pacer {
  let waiting: (() => void) | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let drawnAt = Number.NEGATIVE_INFINITY;
  let typedAt = Number.NEGATIVE_INFINITY;

  function flush(): void {
    clearTimeout(timer);
    const draw = waiting;
    [waiting, timer] = [undefined, undefined];
    if (!draw) return;
    drawnAt = performance.now();
    draw();
  }

  function flushWhenDue(): void {
    const wait = Math.max(drawnAt + FRAME_MS, typedAt + TYPING_MS) - performance.now();
    if (wait > 0) timer = setTimeout(flushWhenDue, wait);
    else flush();
  }

  function onInput(): void {
    typedAt = performance.now();
    holdSpinners();
    if (waiting && typedAt - drawnAt >= TYPING_FRAME_MS) requestAnimationFrame(() => setTimeout(flush));
  }

  addEventListener("input", onInput, true);
  return {
    show(isUrgent, draw) {
      waiting = draw;
      if (isUrgent) flush();
      else if (timer === undefined) flushWhenDue();
    },
    stop() {
      removeEventListener("input", onInput, true);
      clearTimeout(timer);
      waiting = undefined;
    },
  };
}
