// Works out the checkpoint that an undo leads to. It changes no file.
import { asLatin1, asUtf8, difference, inTheWay, type Merged, merge, picking, serve, treeOf } from "./git.ts";

export type UndoInput = {
  /** The checkpoints around what is to be undone, and the newest. */
  before: string;
  after: string;
  now: string;
  paths: string[] | undefined;
  /** For a way back to the base, whose files are no longer the first checkpoint's where the merge base has moved. */
  base: { commit: string; mergeBase: string } | undefined;
};

serve(({ paths, base, ...trees }: UndoInput): Merged => {
  const [after, now] = [treeOf(trees.after), treeOf(trees.now)];
  const chosen = paths && new Set(paths.map(asLatin1));
  let wanted = chosen ? picking(after, treeOf(trees.before), chosen) : treeOf(trees.before);
  if (base && chosen) {
    const moved = difference(treeOf(base.commit), treeOf(base.mergeBase)).map(({ path }) => path);
    wanted = picking(wanted, treeOf(base.mergeBase), chosen.intersection(new Set(moved)));
  }
  const { tree, conflicts } = merge(after, now, wanted);
  return { tree, conflicts: (conflicts.length > 0 ? conflicts : inTheWay(now, tree)).map(asUtf8) };
});
