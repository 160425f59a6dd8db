import type { TaskSummary } from "../../protocol/tasks.ts";
import type { Move, Place } from "./moves.ts";
import { childrenOf, isFolder, LOOSE, PROJECTS, type Row } from "./rows.ts";

/** What letting go would do, and how to show it: a line at an edge of a row, indented to `depth`, or a box around it. */
export type Drop = { move: Move; at: string; edge: "top" | "bottom" | "around"; depth: number };

export type Half = "top" | "bottom";

/** The row itself, and then those that it folds into. */
function lineage(rows: Row[], row: Row): Row[] {
  const parent = rows.find(({ key }) => key === row.parent);
  return parent ? [row, ...lineage(rows, parent)] : [row];
}

/** Where `source` lands beside `target`. Behind a folder, the line is below all that it holds. */
function beside(
  rows: Row[],
  source: Row,
  target: Row,
  half: Half,
): (Omit<Drop, "move"> & Pick<Move, "after">) | undefined {
  const siblings = childrenOf(rows, target.parent, target.kind);
  const after = half === "bottom" ? target.key : (siblings[siblings.indexOf(target.key) - 1] ?? null);
  const stays = siblings.includes(source.key) && after === (siblings[siblings.indexOf(source.key) - 1] ?? null);
  if (stays || after === source.key) return undefined;
  const below = rows.slice(rows.indexOf(target) + 1);
  const last = below[below.findIndex((row) => row.depth <= target.depth) - 1] ?? target;
  return { after, at: (half === "bottom" ? last : target).key, edge: half, depth: target.depth };
}

function into(folder: Row, move: Move): Drop {
  return { move, at: folder.key, edge: "around", depth: folder.depth };
}

function placeIn(folder: Row): Place {
  return { project: folder.kind === "project" ? folder.key : null, group: folder.kind === "group" ? folder.key : null };
}

function dropTask(rows: Row[], source: Row, task: TaskSummary, over: Row, half: Half): Drop | undefined {
  const folder = lineage(rows, over).find(isFolder);
  if (!folder || folder.key === PROJECTS) return undefined;
  const move = { kind: "task", task, to: placeIn(folder) } as const;
  // The recent tasks stand by their activity, so there is no place among them to choose.
  if (over.kind !== "task" || folder.key === LOOSE)
    return folder.key === source.parent ? undefined : into(folder, move);
  const spot = beside(rows, source, over, half);
  return spot && { ...spot, move: { ...move, after: spot.after } };
}

/** `half` is the half of `over` that the pointer is in. Gives nothing where a drop would change nothing. */
export function dropOf(rows: Row[], source: Row, over: Row, half: Half): Drop | undefined {
  if (source.kind === "task") return dropTask(rows, source, source.task, over, half);
  const around = lineage(rows, over);
  const peer = around.find(({ kind }) => kind === source.kind);
  const spot = peer && beside(rows, source, peer, peer === over ? half : "bottom");

  if (source.kind === "group")
    return spot && { ...spot, move: { kind: "group", group: source.group, after: spot.after } };
  if (source.kind !== "project") return undefined;
  const folder = around.find(({ kind }) => kind === "group" || kind === "heading");
  if (!folder || folder.key === LOOSE) return undefined;
  const move = { kind: "project", project: source.project, to: { group: placeIn(folder).group } } as const;
  if (peer) return spot && { ...spot, move: { ...move, after: spot.after } };
  return folder.key === source.parent ? undefined : into(folder, { ...move, after: null });
}
