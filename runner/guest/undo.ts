// Works out the checkpoint that an undo leads to. It changes no file.
import fs from "node:fs";
import {
  asLatin1,
  asUtf8,
  difference,
  fields,
  git,
  indexOf,
  inTheWay,
  listOf,
  type Merged,
  merge,
  OUT,
  picking,
  serve,
  treeOf,
} from "./git.ts";

export type UndoInput = {
  /** The checkpoints around what is to be undone, and the newest. */
  before: string;
  after: string;
  now: string;
  paths: string[] | undefined;
  /** For a way back to the base, whose files are no longer the first checkpoint's where the merge base has moved. */
  base: { commit: string; mergeBase: string } | undefined;
  /** The merge bases around what is to be undone. What the base brought stays, or a delivery would take it back. */
  merged: [from: string, to: string] | undefined;
};

const isIgnoreFile = (path: string): boolean => /(^|\/)\.gitignore$/.test(path);

/** The files of `tree` that the ignore files of `rules` match. */
function ignoredIn(tree: string, rules: string): Set<string> {
  const cwd = fs.mkdtempSync(`${OUT}/rules-`);
  const inCopy = (content: string) => ({ env: { ...indexOf(content).env, GIT_WORK_TREE: cwd }, cwd });
  const options = inCopy(rules);
  const input = listOf(fields(git(["ls-files", "-z"], options)).filter(isIgnoreFile));
  git(["checkout-index", "-z", "--stdin"], { ...options, input });
  return new Set(fields(git(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"], inCopy(tree))));
}

/** A file that only came into view when a rule was dropped must not be deleted when that rule is back. */
function sparingIgnored(now: string, target: string): string {
  const changes = difference(now, target);
  if (!changes.some(({ path }) => isIgnoreFile(path))) return target;
  const removed = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));
  return picking(target, now, ignoredIn(now, target).difference(ignoredIn(now, now)).intersection(removed));
}

serve(({ paths, base, merged, ...trees }: UndoInput): Merged => {
  const [after, now] = [treeOf(trees.after), treeOf(trees.now)];
  const chosen = paths && new Set(paths.map(asLatin1));
  const before = merged
    ? merge(treeOf(merged[0]), treeOf(trees.before), treeOf(merged[1]))
    : { tree: treeOf(trees.before), conflicts: [] };
  let wanted = chosen ? picking(after, before.tree, chosen) : before.tree;
  if (base && chosen) {
    const moved = difference(treeOf(base.commit), treeOf(base.mergeBase)).map(({ path }) => path);
    wanted = picking(wanted, treeOf(base.mergeBase), chosen.intersection(new Set(moved)));
  }
  const result = merge(after, now, wanted);
  const conflicts = [
    ...new Set([...before.conflicts.filter((path) => chosen?.has(path) ?? true), ...result.conflicts]),
  ];
  const tree = sparingIgnored(now, result.tree);
  return { tree, conflicts: (conflicts.length > 0 ? conflicts : inTheWay(now, tree)).map(asUtf8) };
});
