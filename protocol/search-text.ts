/** Text as it is kept for search: on one line. */
export function flatten(text: string): string {
  return text
    .toWellFormed()
    .normalize()
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
}

/** Text as it is compared. A final sigma would otherwise depend on where a piece of a word ends. */
export function fold(text: string): string {
  return flatten(text).toLowerCase().replaceAll("ς", "σ");
}
