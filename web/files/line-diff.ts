/** The old lines from `from` up to `to` give way to `lines`. */
export type Edit = { from: number; to: number; lines: string[] };

/** Past this many differing lines the search, whose cost grows with their square, settles for one large edit. */
const MOST_STEPS = 2000;

/** How far into the old lines a path has come, and where it last added or removed one. */
type Path = { reach: number; step?: { at: number; added: string | undefined; earlier: Path["step"] } };

/** Myers' search. Diagonal `k` holds the furthest path that has removed `k` more lines than it has added. */
function shortestPath(before: string[], after: string[]): Path | undefined {
  const paths = new Map<number, Path>();
  for (let steps = 0; steps <= MOST_STEPS; steps++) {
    for (let k = -steps; k <= steps; k += 2) {
      const [removing, adding] = [paths.get(k - 1), paths.get(k + 1)];
      let path: Path = { reach: 0 };
      if (adding && !(removing && removing.reach >= adding.reach)) {
        const added = after[adding.reach - k - 1];
        path = { reach: adding.reach, step: { at: adding.reach, added, earlier: adding.step } };
      } else if (removing) {
        path = { reach: removing.reach + 1, step: { at: removing.reach, added: undefined, earlier: removing.step } };
      }
      while (path.reach < before.length && before[path.reach] === after[path.reach - k]) path.reach++;
      if (path.reach === before.length && path.reach - k === after.length) return path;
      paths.set(k, path);
    }
  }
  return undefined;
}

function editsAlong(path: Path): Edit[] {
  const edits: Edit[] = [];
  for (let step = path.step; step; step = step.earlier) {
    const lines = step.added === undefined ? [] : [step.added];
    const edit = { from: step.at, to: step.at + 1 - lines.length, lines };
    const [later] = edits;
    if (later?.from === edit.to) edits[0] = { from: edit.from, to: later.to, lines: [...lines, ...later.lines] };
    else edits.unshift(edit);
  }
  return edits;
}

/** What turns `before` into `after`, in order. */
export function editsBetween(before: string[], after: string[]): Edit[] {
  const path = shortestPath(before, after);
  if (path) return editsAlong(path);
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  while (head < shortest && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return [{ from: head, to: before.length - tail, lines: after.slice(head, after.length - tail) }];
}

export function withEdits(before: string[], edits: Edit[]): string[] {
  const kept = (index: number): string[] => before.slice(edits[index - 1]?.to ?? 0, edits[index]?.from);
  return [...edits.flatMap(({ lines }, index) => [...kept(index), ...lines]), ...kept(edits.length)];
}

/** Each line with its `\n`, if it has one. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Both sides' changes to `base`. Nothing if they differ on the same lines, or on neighbouring ones. */
export function merge(base: string, mine: string, theirs: string): string | undefined {
  const lines = linesOf(base);
  const both = [mine, theirs].flatMap((side) => editsBetween(lines, linesOf(side)));
  const distinct = new Map(both.map((edit) => [JSON.stringify(edit), edit]));
  const edits = [...distinct.values()].sort((one, other) => one.from - other.from);
  if (edits.some((edit, index) => edit.from <= (edits[index - 1]?.to ?? -1))) return undefined;
  return withEdits(lines, edits).join("");
}

const CONTEXT_LINES = 3;

/** The hunks of a unified diff. */
export function patchBetween(oldText: string, newText: string): string {
  const before = linesOf(oldText);
  const rows = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line.replace(/\n$/, ""));
  const edits = editsBetween(before, linesOf(newText));
  let shown = -1;
  let growth = 0;
  const hunks = edits.flatMap(({ from, to, lines }, index) => {
    const start = Math.max(from - CONTEXT_LINES, shown, 0);
    const header = start > shown ? [`@@ -${start + 1} +${start + 1 + growth} @@`] : [];
    shown = Math.min(to + CONTEXT_LINES, edits[index + 1]?.from ?? before.length);
    growth += lines.length - (to - from);
    return [
      ...header,
      ...rows(" ", before.slice(start, from)),
      ...rows("-", before.slice(from, to)),
      ...rows("+", lines),
      ...rows(" ", before.slice(to, shown)),
    ];
  });
  return hunks.join("\n");
}
