import { IS_APPLE } from "../ui/keycaps.tsx";
import { isComposing } from "../ui/keys.ts";
import { type Action, currentActions, keysOf } from "./actions.ts";
import { completes, isForText } from "./keys.ts";

/** How long the first key of `G I` waits for the second. */
const SEQUENCE_MS = 1500;

const FIELD = "input:not([type=radio], [type=checkbox]), textarea, select, [contenteditable]";

function isWithin({ target }: Event, selector: string): boolean {
  return target instanceof Element && target.closest(selector) !== null;
}

function isTyping(event: KeyboardEvent): boolean {
  // Windows reports AltGr, which types signs, as Ctrl and Alt.
  if (isComposing(event) || (!IS_APPLE && event.getModifierState("AltGraph"))) return true;
  return isForText(event, IS_APPLE) && isWithin(event, FIELD);
}

/** Runs the actions' shortcuts. The returned function stops that. */
export function dispatchKeys(): () => void {
  let previous: KeyboardEvent | undefined;

  function attempt(event: KeyboardEvent, actions: Action[]): boolean {
    const before = previous && event.timeStamp - previous.timeStamp < SEQUENCE_MS ? previous : undefined;
    const [match] = actions
      .flatMap((action) => keysOf(action).map((keys) => ({ action, keys })))
      .filter(({ keys }) => completes(keys, before, event, IS_APPLE))
      // A sequence goes before its last key alone.
      .sort((first, second) => second.keys.length - first.keys.length);
    if (!match) return false;
    event.preventDefault();
    event.stopPropagation();
    if (match.action.refusal === undefined && !event.repeat) match.action.run();
    return true;
  }

  // A terminal lets no key bubble, so these are taken on the way down.
  function onCapture(event: KeyboardEvent): void {
    if (isTyping(event) || !isWithin(event, "[data-own-keys]:not(dialog)")) return;
    attempt(
      event,
      currentActions().filter(({ everywhere }) => everywhere),
    );
  }

  function onBubble(event: KeyboardEvent): void {
    // A section that floats is an app's window, and no menu.
    const isTaken =
      event.defaultPrevented || isTyping(event) || isWithin(event, "[data-own-keys], :popover-open:not(section)");
    previous = isTaken || attempt(event, currentActions()) ? undefined : event;
  }

  const listening = new AbortController();
  addEventListener("keydown", onCapture, { capture: true, signal: listening.signal });
  addEventListener("keydown", onBubble, { signal: listening.signal });
  return () => listening.abort();
}
