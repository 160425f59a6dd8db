import type { ChangedFile } from "../../protocol/changes.ts";

/** Past this many, the last stretch grows to cover the rest. */
const STRETCHES = 50;

const [PLUS, MINUS, SPACE, AT, CR, LF] = Buffer.from("+- @\r\n");

/** Reads one text file's part of a patch. */
export function hunkFacts(patch: Buffer): Pick<ChangedFile, "lines" | "changesEndings"> {
  const lines: ChangedFile["lines"] = [];
  const endings = { old: new Set<boolean>(), added: new Set<boolean>() };
  function touch(line: number): void {
    const stretch = lines.at(-1);
    if (stretch && (line <= stretch.last + 1 || lines.length === STRETCHES))
      stretch.last = Math.max(stretch.last, line);
    else lines.push({ first: line, last: line });
  }

  let next = 0;
  for (let start = patch.indexOf("\n@@ ") + 1, end = 0; start > 0 && start < patch.length; start = end + 1) {
    end = patch.indexOf(LF ?? 0, start);
    if (end < 0) break;
    const sign = patch[start];
    const isLastLine = patch.toString("latin1", end + 1, end + 2) === "\\";
    const side = sign === PLUS ? endings.added : sign === MINUS || sign === SPACE ? endings.old : undefined;
    if (!isLastLine) side?.add(patch[end - 1] === CR);
    if (sign === AT) next = Number.parseInt(patch.toString("latin1", start + 4, start + 20), 10);
    // An added line counts as touching the one before it.
    else if (sign === PLUS) touch(Math.max(next - 1, 0));
    else if (sign === MINUS) touch(next++);
    else if (sign === SPACE) next++;
  }
  return { lines, changesEndings: endings.old.size > 0 && !endings.added.isSubsetOf(endings.old) };
}
