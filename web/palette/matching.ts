/** Lower is better. Every word of the query must be a piece of the text. */
function distance(text: string, words: string[]): number | undefined {
  const lowered = text.toLowerCase();
  if (!words.every((word) => lowered.includes(word))) return undefined;
  if (lowered.startsWith(words.join(" "))) return 0;
  const own = lowered.split(/[^\p{L}\p{N}]+/u);
  return words.every((word) => own.some((other) => other.startsWith(word))) ? 1 : 2;
}

/** Those that match, the best first, and otherwise in their order. */
export function matching<Item>(items: readonly Item[], query: string, textOf: (item: Item) => string): Item[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return items
    .flatMap((item) => {
      const far = distance(textOf(item), words);
      return far === undefined ? [] : [{ item, far }];
    })
    .sort((first, second) => first.far - second.far)
    .map(({ item }) => item);
}
