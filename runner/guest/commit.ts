// Makes the commits that a delivery pushes, and writes them into OUT as a pack.
import fs from "node:fs";
import type { Identity } from "../../protocol/delivery.ts";
import { committable, type LfsObject, type Position } from "./committable.ts";
import {
  ask,
  asLatin1,
  asUtf8,
  type Change,
  difference,
  EMPTY_TREE,
  type Entry,
  GITLINK,
  git,
  isAncestor,
  OUT,
  picking,
  SIDES,
  SPARE,
  serve,
  treeOf,
  withChanges,
} from "./git.ts";

/** `remote` is the tip of the task's branch, which the files have taken in. Empty if there is no such branch. */
export type CommitInput = Position & {
  remote: string;
  leaveOut: string[];
  message: string;
  author: Identity;
  committer: Identity;
};

export type Committed = {
  /** Empty if there is neither a branch nor anything to put on one. */
  tip: string;
  /** What it changes that comes neither from the branch nor from the base. */
  paths: string[];
  lfs: LfsObject[];
  /** Files that have conflict markers, or are the spare side of a conflict. */
  unresolved: string[];
  stranded: string[];
};

type OwnCommit = { id: string; parents: string[]; dates: string[]; message: string };

function ownCommits({ head, mergeBase, remote }: CommitInput): OwnCommit[] {
  if (!head) return [];
  const known = [mergeBase, remote].filter(Boolean).map((commit) => `^${commit}`);
  const log = git([
    "log",
    "--reverse",
    "--topo-order",
    "-z",
    "--date=raw",
    "--format=%H%n%P%n%ad%n%cd%n%B",
    head,
    ...known,
    "--",
  ]);
  return [...log.matchAll(/(\w+)\n(.*)\n(.*)\n(.*)\n([^\0]*)\0/g)].map(
    ([, id = "", parents = "", made = "", changed = "", message = ""]) => ({
      id,
      parents: parents.split(" ").filter(Boolean),
      dates: [made, changed],
      message,
    }),
  );
}

/** A file that is left out stays as the branch has it, or as the base has it if the branch never changed it. */
function leavingOut(tree: string, paths: Set<string>, { remote, mergeBase }: CommitInput): string {
  const based = picking(tree, treeOf(mergeBase), paths);
  if (!remote) return based;
  const onBranch = difference(treeOf(ask(["merge-base", remote, mergeBase]) ?? ""), remote).map(({ path }) => path);
  return picking(based, remote, paths.intersection(new Set(onBranch)));
}

const linesOf = (entry: Entry | null): string[] => (entry ? git(["cat-file", "blob", entry.id]).split("\n") : []);

/** Whether a file's version from some time in between has no line but those that the task's diff shows. */
function showsNothingElse(version: Entry | null, { before, after }: Change): boolean {
  if (!version || version.id === after?.id) return true;
  if ([version, before, after].some((entry) => entry?.mode === GITLINK)) return false;
  return new Set(linesOf(version)).isSubsetOf(new Set([...linesOf(before), ...linesOf(after)]));
}

serve((input: CommitInput): Committed => {
  const { remote, mergeBase, author, committer } = input;
  const whole = committable(input);
  const leaveOut = new Set(input.leaveOut.map(asLatin1));
  const tree = leavingOut(whole.tree, leaveOut, input);
  const start = remote || mergeBase;
  const merged = remote && mergeBase && !isAncestor(mergeBase, remote) ? mergeBase : "";
  const changes = difference(treeOf(start), tree);

  let tip = start;
  function commit(content: string, message: string, dates: string[], otherParent = ""): void {
    const env = {
      GIT_AUTHOR_NAME: author.name,
      GIT_AUTHOR_EMAIL: author.email,
      GIT_AUTHOR_DATE: dates[0],
      GIT_COMMITTER_NAME: committer.name,
      GIT_COMMITTER_EMAIL: committer.email,
      GIT_COMMITTER_DATE: dates[1],
    };
    const parents = [tip, otherParent].filter(Boolean).flatMap((parent) => ["-p", parent]);
    tip = git(["commit-tree", content, ...parents], { input: message, env }).trim();
  }

  // The agent's commits are made again with the delivered lines alone, so that nothing reaches the remote through history.
  const own = ownCommits(input);
  const isLinear = !merged && own.every(({ parents }, index) => parents.join() === (own[index - 1]?.id ?? start));
  const delivered = new Map(changes.map((change) => [change.path, change]));
  for (const { id, message, dates } of isLinear ? own : []) {
    const steps = difference(treeOf(tip), id).filter(({ path, after }) => {
      const change = delivered.get(path);
      return change && showsNothingElse(after, change);
    });
    if (steps.length > 0) commit(withChanges(treeOf(tip), steps), message, dates);
  }
  const titles = isLinear
    ? []
    : own.filter(({ parents }) => parents.length < 2).map(({ message }) => `- ${message.split("\n")[0]}\n`);
  const message = `${asLatin1(input.message)}\n${titles.length > 0 ? `\n${titles.join("")}` : ""}`;
  if (treeOf(tip) !== tree || merged) commit(tree, message, [], merged);

  const revisions = [tip, ...[start, merged].filter(Boolean).map((known) => `^${known}`)];
  const stdout = fs.openSync(`${OUT}/pack`, "w");
  git(["pack-objects", "--quiet", "--revs", "--stdout"], { input: tip ? `${revisions.join("\n")}\n` : "", stdout });

  const fromTask = new Set(difference(mergeBase || EMPTY_TREE, tree).map(({ path }) => path));
  const paths = changes.map(({ path }) => path).filter((path) => !merged || fromTask.has(path));
  const marked = difference(treeOf(start), tree, `-G^>>>>>>> ${SIDES.theirs}`).filter(
    ({ after }) => after && git(["cat-file", "blob", after.id]).includes(`\n>>>>>>> ${SIDES.theirs}`),
  );
  const spare = changes.filter(({ path, after }) => after && path.endsWith(SPARE));
  const touched = whole.stranded.length > 0 ? difference(treeOf(input.first), treeOf(input.now)) : [];
  const isChosen = (submodule: string): boolean =>
    touched.some(({ path }) => path.startsWith(`${submodule}/`) && !leaveOut.has(path));
  return {
    tip: tip === mergeBase && !remote ? "" : tip,
    paths: paths.map(asUtf8),
    lfs: paths.flatMap((path) => whole.lfs.get(path) ?? []),
    unresolved: [...marked, ...spare].map(({ path }) => asUtf8(path)),
    stranded: whole.stranded.filter(isChosen).map(asUtf8),
  };
});
