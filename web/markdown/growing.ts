import type { Token } from "marked";
import { mend } from "./mend.ts";
import { lex } from "./syntax.ts";

/** The start of a text, whose blocks no later character can change. */
export type Settled = { source: string; blocks: Token[] };

export const NOTHING_SETTLED: Settled = { source: "", blocks: [] };

/** Ends that mean nothing yet, and would show as punctuation for a moment. */
const UNDECIDED = [
  // A table, until the rule under its heading is whole.
  /(?<=^|\n)(?<!\|.*\n)\|.*(?:\n[|:\- ]*)?$/,
  // A formula.
  /\\\((?:(?!\\\))[^`]){0,500}$|\\\[(?:(?!\\\])[^`]){0,2000}$/,
  /(?<=^|\s)\$(?:(?:\\|[a-z](?:[\^_=(]|$))[^$\n]{0,200})?$/,
  // An image, whose address would be loaded at every length.
  /!\[[^\]\n]*(?:\](?:\([^)\n]*)?)?$/,
  // A line of nothing but marks, and a mark that opens something.
  /(?<=^|\n)[ #>*+=_~|-]*(?:\d{1,3}\.? ?|`{1,2}|\[[ x]?)?$/,
  /(?<=\s)[*_~`\\[]+$/,
];

/** The end of a growing text, as it is likely to turn out. */
function completed(text: string): string {
  const isInCode = (text.match(/^[ >]*(```|~~~)/gm)?.length ?? 0) % 2 === 1;
  // Neither half a closing fence nor half the name of a language is shown.
  if (isInCode) return text.replace(/\n *[`~]{0,2}$|(?<=```|~~~).*$/, "");
  const isInFormula = text.split("$$").length % 2 === 0;
  const outside = isInFormula ? text.replace(/(?<=^|\n) *\$\$[^$]*\$?$/, "") : text;
  return mend(UNDECIDED.reduce((decided, end) => decided.replace(end, ""), outside).trimEnd());
}

/** Where the blocks that can still change begin. A first line that is not whole may yet join the block before it. */
function firstOpen(blocks: Token[]): number {
  const hasWholeLine = ({ type, raw }: Token, index: number): boolean =>
    type !== "space" && (raw.includes("\n") || index < blocks.length - 1);
  return Math.max(blocks.findLastIndex(hasWholeLine), 0);
}

/** The blocks of a text that is still being written. Only what follows `before` is read again. */
export function lexGrowing(before: Settled, written: string): { settled: Settled; blocks: Token[] } {
  const text = written.replace(/\r\n?/g, "\n");
  const known = text.startsWith(before.source) ? before : NOTHING_SETTLED;
  const rest = text.slice(known.source.length);
  const blocks = lex(completed(rest), true);

  const closed = blocks.slice(0, firstOpen(blocks));
  const source = closed.map(({ raw }) => raw).join("");
  // Blocks that were mended, or that repeat a definition, do not add up to the text.
  const settles = source !== "" && rest.startsWith(source);
  return {
    settled: settles ? { source: known.source + source, blocks: [...known.blocks, ...closed] } : known,
    blocks: [...known.blocks, ...blocks],
  };
}
