import type { KeyboardEvent } from "react";
import { isPlainKey } from "./keys.ts";

/** Where a key leads from `index` in a column of `length` rows, if it is one that moves. J and K are arrows too. */
export function indexAfterKey(event: KeyboardEvent, index: number, length: number): number | undefined {
  if (event.ctrlKey || event.metaKey || !isPlainKey(event, event.key)) return undefined;
  const [next, previous] = [Math.min(index + 1, length - 1), Math.max(index - 1, 0)];
  return { ArrowDown: next, j: next, ArrowUp: previous, k: previous, Home: 0, End: length - 1 }[event.key];
}

/** Moves the focus among the elements that match `stops`, within the element that handles the key. */
export function stepFocus(event: KeyboardEvent, stops: string): void {
  const elements = [...event.currentTarget.querySelectorAll<HTMLElement>(stops)];
  const index = elements.findIndex((element) => (element.closest("li") ?? element).contains(document.activeElement));
  const next = indexAfterKey(event, index, elements.length);
  if (next === undefined) return;
  event.preventDefault();
  elements[next]?.focus();
}
