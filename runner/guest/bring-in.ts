// Works out the checkpoint that has a task's files and what others pushed to its branch. It changes no file.
import fs from "node:fs";
import { committable, isKnown, type Position } from "./committable.ts";
import {
  ask,
  asUtf8,
  difference,
  GITLINK,
  git,
  indexOf,
  inTheWay,
  listOf,
  type Merged,
  merge,
  OUT,
  objectAt,
  SPARE,
  serve,
  shell,
  treeOf,
  withChanges,
} from "./git.ts";

export type BringInInput = Position & { remote: string };

/** `now`, with what differs between two commits' trees, as a checkout would write it. */
function checkedOut(now: string, from: string, to: string): string {
  const changes = difference(from, to);
  const written = changes.filter(({ after }) => after && after.mode !== GITLINK).map(({ path }) => path);
  const removed = changes.filter(({ before, after }) => !after && before?.mode !== GITLINK);
  const cwd = `${OUT}/checkout`;
  fs.mkdirSync(cwd);
  const inCopies = (tree: string) => ({
    env: { ...indexOf(tree).env, GIT_WORK_TREE: cwd },
    cwd,
    input: listOf(written),
  });
  shell(["with_rules", "checkout-index", "-z", "--force", "--stdin"], inCopies(to));
  const options = inCopies(withChanges(now, removed));
  git(["update-index", "-z", "--add", "--replace", "--stdin"], options);
  return git(["write-tree"], options).trim();
}

/** Where Git can set no markers it keeps the task's side, which a push would then put over the others' unseen. */
function withSpares({ tree, conflicts }: Merged, ours: string, theirs: string): string {
  const open = new Set(conflicts);
  const undecided = difference(ours, theirs).filter(
    ({ path, before }) => open.has(path) && before && before.mode !== GITLINK && objectAt(tree, path) === before.id,
  );
  return withChanges(
    tree,
    undecided.flatMap((change) => [change, { path: change.path + SPARE, after: change.before }]),
  );
}

serve(({ remote, ...position }: BringInInput): Merged => {
  const { pushed, head, mergeBase } = position;
  const base = isKnown(pushed) ? pushed : ask(["merge-base", remote, head || mergeBase]);
  const ours = committable(position).tree;
  const theirs = treeOf(remote);
  const merged = merge(treeOf(base ?? ""), ours, theirs);
  const now = treeOf(position.now);
  const tree = checkedOut(now, ours, withSpares(merged, ours, theirs));
  return { tree, conflicts: [...merged.conflicts, ...inTheWay(now, tree)].map(asUtf8) };
});
