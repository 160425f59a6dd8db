// Tells how far a task is behind its base branch, and where the two would conflict.
import { committable, type Position } from "./committable.ts";
import { asUtf8, git, merge, serve, treeOf } from "./git.ts";

export type AgainstBaseInput = Position & { tip: string };
export type AgainstBase = { behind: number; conflicts: string[] };

serve(({ tip, ...position }: AgainstBaseInput): AgainstBase => {
  const { mergeBase } = position;
  const behind = Number(git(["rev-list", "--count", tip, ...(mergeBase ? [`^${mergeBase}`] : [])]));
  const { conflicts } = merge(treeOf(mergeBase), committable(position).tree, treeOf(tip));
  return { behind, conflicts: conflicts.map(asUtf8) };
});
