/** Emphasis cannot reach past a blank line, or into the next item, heading or row. */
const LAST_BLOCK = /^[\s\S]*\n(?=\n| *(?:[-+*]|\d+\.|#+) |\|)/;

/** A link without its closing parenthesis, or a label whose address may follow. */
const OPEN_LINK = /(?<![\w\]\\])\[([^[\]\n]*)(?:\](?:\([^)\n]*)?)?$/;

/** What hides marks (an escape, code, a formula, an address), then code that is still open, then a run of marks. */
const PIECE = /\\\(.*?\\\)|\\.|(`+)(?!`)[\s\S]*?(?<!`)\1(?!`)|\$[^$\n]+\$|\]\([^)\n]*\)|(`+)[\s\S]*|(\*+|_+|~+)/g;

/** Takes the marks that a run closes off `open`, or adds those that it opens. */
function withRun(open: string, run: string, before: string, after: string): string {
  const mark = run.charAt(0);
  const isInWord = /\w/.test(before) && /\w/.test(after);
  if (mark === "_" && isInWord) return open;
  if (/\S/.test(before) && open.endsWith(mark)) return open.replace(new RegExp(`[${mark}]{1,${run.length}}$`), "");
  const opens = /\S/.test(after) && (run === "*" ? !isInWord : run !== "~");
  return opens ? open + run : open;
}

/** Closes the emphasis and code that the end of a text leaves open, and shows an unfinished link as its label. */
export function mend(text: string): string {
  const earlier = text.match(LAST_BLOCK)?.[0] ?? "";
  const written = text.slice(earlier.length);
  if (/```|~~~/.test(written)) return text;
  const isInCode = [...written.matchAll(PIECE)].at(-1)?.[2] !== undefined;
  const block = isInCode ? written : written.replace(OPEN_LINK, "$1");
  let open = "";
  for (const { 2: ticks, 3: run, index } of block.matchAll(PIECE)) {
    if (ticks) open += ticks;
    if (run) open = withRun(open, run, block.charAt(index - 1), block.charAt(index + run.length));
  }
  return earlier + block + [...open].reverse().join("");
}
