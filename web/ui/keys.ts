import type { KeyboardEvent } from "react";

/** Safari ends a composition before the key that confirms it, and marks that key with this code alone. */
const IME_KEY_CODE = 229;

/** Whether a key is meant for an input method. */
export function isComposing(event: globalThis.KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}

/** Whether this is `key`, without Shift or Alt, and not meant for an input method. */
export function isPlainKey({ key: pressed, shiftKey, altKey, nativeEvent }: KeyboardEvent, key: string): boolean {
  return pressed === key && !shiftKey && !altKey && !isComposing(nativeEvent);
}
