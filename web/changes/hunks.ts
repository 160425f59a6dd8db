export type Line = {
  kind: "added" | "removed" | "context" | "note";
  text: string;
  oldNumber?: number;
  newNumber?: number;
  /** The part of the text that differs from the line that it replaces, or that replaces it. */
  changed?: { start: number; end: number };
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
  for (const hunk of hunks) markReplacements(hunk.lines);
  return hunks;
}

export function wholeFileHunk(content: string, kind: "added" | "removed"): Hunk {
  const rows = content === "" ? [] : content.replace(/\n$/, "").split("\n");
  const side = kind === "added" ? "newNumber" : "oldNumber";
  return { header: "", lines: rows.map((text, index) => ({ kind, text, [side]: index + 1 })) };
}

/** Where some lines are replaced by as many, each is compared with its counterpart. */
function markReplacements(lines: Line[]): void {
  const kinds = lines.map(({ kind }) => kind[0]).join("");
  for (const run of kinds.matchAll(/(r+)(a*)/g)) {
    const size = run[1]?.length ?? 0;
    if (size !== run[2]?.length) continue;
    for (const [offset, removed] of lines.slice(run.index, run.index + size).entries()) {
      const added = lines[run.index + size + offset];
      if (added) markDifference(removed, added);
    }
  }
}

function markDifference(removed: Line, added: Line): void {
  const [before = [], after = []] = [removed, added].map(({ text }) => text.match(/[\p{L}\p{N}_]+|./gsu) ?? []);
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  while (head < shortest && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const prefix = before.slice(0, head).join("");
  const suffix = before.slice(before.length - tail).join("");
  if ((prefix + suffix).trim() === "") return;
  for (const line of [removed, added]) line.changed = { start: prefix.length, end: line.text.length - suffix.length };
}
