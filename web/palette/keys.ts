/** The shortcuts that a button's tooltip names too. */
export const KEYS = {
  palette: "Mod+K",
  files: "Mod+P",
  shortcuts: "Mod+/",
  sidebar: "Mod+B",
  panel: "Mod+Alt+B",
  terminal: "Ctrl+`",
};

export type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/** The key's own character, or where a layout or ⌥ gives none of ASCII, the one on a US keyboard. */
function nameOf({ key, code }: Press): string {
  if (/^[ -~]+$/.test(key) && key !== "Dead") return key.toLowerCase();
  return code === "Backquote" ? "`" : code.replace(/^(Key|Digit)/, "").toLowerCase();
}

/** Whether a press is a chord such as `Mod+Shift+F`. */
export function isChord(chord: string, press: Press, isApple: boolean): boolean {
  const parts = chord.replace("Mod", isApple ? "Meta" : "Ctrl").split("+");
  const key = parts.pop()?.toLowerCase() ?? "";
  const isDigit = /^\d$/.test(key);
  // Which signs need Shift depends on the layout.
  const isSign = /^\W$/.test(key);
  return (
    (isDigit ? press.code === `Digit${key}` : nameOf(press) === key) &&
    press.ctrlKey === parts.includes("Ctrl") &&
    press.metaKey === parts.includes("Meta") &&
    press.altKey === parts.includes("Alt") &&
    (isSign || press.shiftKey === parts.includes("Shift"))
  );
}

/** Whether a text field has a use of its own for a press. With ⌥, a Mac types signs and moves by words. */
export function isForText({ key, ctrlKey, metaKey, altKey }: Press, isApple: boolean): boolean {
  if (ctrlKey || metaKey || /^F\d+$/.test(key)) return false;
  return !altKey || isApple;
}

/** Whether `keys`, a chord or two in a row, are completed by `press`. */
export function completes(keys: string, before: Press | undefined, press: Press, isApple: boolean): boolean {
  const [first = "", second] = keys.split(" ");
  if (second === undefined) return isChord(first, press, isApple);
  return before !== undefined && isChord(first, before, isApple) && isChord(second, press, isApple);
}
