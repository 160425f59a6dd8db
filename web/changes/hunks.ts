export type Line = {
  kind: "added" | "removed" | "context" | "note";
  text: string;
  oldNumber?: number;
  newNumber?: number;
};

export type Hunk = { header: string; lines: Line[] };

const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;

/** Reads the hunks of one file's unified diff. */
export function parseHunks(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  let lines: Line[] | undefined;
  let oldNumber = 0;
  let newNumber = 0;
  for (const row of patch.split("\n")) {
    const header = row.match(HUNK_HEADER);
    const text = row.slice(1);
    if (header) {
      lines = [];
      hunks.push({ header: row, lines });
      oldNumber = Number(header[1]);
      newNumber = Number(header[2]);
    } else if (row.startsWith("+")) lines?.push({ kind: "added", text, newNumber: newNumber++ });
    else if (row.startsWith("-")) lines?.push({ kind: "removed", text, oldNumber: oldNumber++ });
    else if (row.startsWith(" "))
      lines?.push({ kind: "context", text, oldNumber: oldNumber++, newNumber: newNumber++ });
    else if (row.startsWith("\\")) lines?.push({ kind: "note", text: text.trim() });
    // A file that becomes a symbolic link has two parts, each with its own headers.
    else lines = undefined;
  }
  return hunks;
}

export function wholeFileHunk(content: string, kind: "added" | "removed"): Hunk {
  const rows = content === "" ? [] : content.replace(/\n$/, "").split("\n");
  const side = kind === "added" ? "newNumber" : "oldNumber";
  return { header: "", lines: rows.map((text, index) => ({ kind, text, [side]: index + 1 })) };
}

/** A removed line beside the one that took its place, or one line on both sides, or either alone. */
export type Pair = { old: Line | undefined; new: Line | undefined };

export function pairUp(lines: Line[]): Pair[] {
  const kinds = lines.map(({ kind }) => kind[0]).join("");
  return [...kinds.matchAll(/c|(r*n?)(a*n?)/g)].flatMap(({ index, 0: run, 1: removed = "", 2: added = "" }) => {
    if (run === "c" || run === "n") return { old: lines[index], new: lines[index] };
    return Array.from({ length: Math.max(removed.length, added.length) }, (_, offset) => ({
      old: offset < removed.length ? lines[index + offset] : undefined,
      new: offset < added.length ? lines[index + removed.length + offset] : undefined,
    }));
  });
}

/** Names a line that can be commented on: by its new number, unless it was removed. */
export function anchorOf({ oldNumber, newNumber }: Line): string | undefined {
  if (newNumber !== undefined) return `new ${newNumber}`;
  return oldNumber === undefined ? undefined : `old ${oldNumber}`;
}
