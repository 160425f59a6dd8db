import { diffArrays } from "diff";
import type { Line, Pair } from "./hunks.ts";

/** Lines that differ in more words than this are two lines, not one that was changed. */
const MOST_EDITS = 40;
const LONGEST_LINE = 2000;

export type Stretch = { start: number; end: number };

const wordsOf = ({ text }: Line): string[] => text.match(/[\p{L}\p{N}_]+|./gsu) ?? [];

/** The stretches in which each replaced line differs from its counterpart. */
export function changedWords(pairs: Pair[]): Map<Line, Stretch[]> {
  const marks = new Map<Line, Stretch[]>();
  for (const { old, new: fresh } of pairs) {
    if (old?.kind !== "removed" || fresh?.kind !== "added" || old.text.length + fresh.text.length > LONGEST_LINE)
      continue;
    const parts = diffArrays(wordsOf(old), wordsOf(fresh), { maxEditLength: MOST_EDITS }) ?? [];
    if (!parts.some(({ added, removed, value }) => !added && !removed && value.join("").trim() !== "")) continue;
    for (const line of [old, fresh]) {
      const stretches: Stretch[] = [];
      let end = 0;
      for (const { added, removed, value } of parts.filter((part) => !part[line === old ? "added" : "removed"])) {
        const start = end;
        end += value.join("").length;
        if (added || removed) stretches.push({ start, end });
      }
      marks.set(line, stretches);
    }
  }
  return marks;
}
