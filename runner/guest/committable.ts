// A checkpoint has files as they lie on the disk. A commit has pointers in place of submodules and Git LFS files.
import fs from "node:fs";
import {
  ask,
  asUtf8,
  type Change,
  difference,
  type Entry,
  fields,
  GITLINK,
  git,
  indexOf,
  listOf,
  OUT,
  objectAt,
  run,
  shell,
  treeOf,
  withChanges,
} from "./git.ts";

/** One repository of a task. A commit that it does not have is empty. */
export type Position = {
  /** Where it started, and where it now meets the base branch. */
  commit: string;
  mergeBase: string;
  /** The workspace's HEAD, if that has moved. */
  head: string;
  /** The newest commit of the task's branch that its files have taken in. */
  pushed: string;
  /** Its first checkpoint and its newest. */
  first: string;
  now: string;
};

export type LfsObject = { oid: string; size: number };

/** `lfs` is by path, and the objects are in OUT. `stranded` are submodules whose changes no commit of theirs holds. */
export type Committable = { tree: string; lfs: Map<string, LfsObject>; stranded: string[] };

const POINTER = "version https://git-lfs.github.com/spec/v1\n";
const POINTER_BYTES = 1024;

export const isKnown = (commit: string): boolean => commit !== "" && ask(["cat-file", "-e", commit]) !== undefined;

export function committable(position: Position): Committable {
  const { commit, mergeBase, pushed, first, now } = position;
  const whole = shell(["task_tree", commit, treeOf(first), treeOf(now), mergeBase, pushed]).trim();
  const { tree, stranded } = withGitlinks(whole, position);
  const lfs = new Map<string, LfsObject>();
  const pointers = inLfs(tree, difference(treeOf(mergeBase), tree)).flatMap(({ path, entry }) => {
    const object = exportObject(entry.id);
    if (!object) return [];
    lfs.set(path, object);
    const input = `${POINTER}oid sha256:${object.oid}\nsize ${object.size}\n`;
    return { path, after: { ...entry, id: git(["hash-object", "-w", "--stdin"], { input }).trim() } };
  });
  return { tree: withChanges(tree, pointers), lfs, stranded };
}

function gitlinksIn(listing: string): [path: string, commit: string][] {
  return [...listing.matchAll(/(?:^|\0)160000 (?:commit )?(\w+)(?: 0)?\t([^\0]*)/g)].map(([, id = "", path = ""]) => [
    path,
    id,
  ]);
}

const pinsOf = (commit: string | undefined): Map<string, string> =>
  new Map(commit && isKnown(commit) ? gitlinksIn(git(["ls-tree", "-r", "-z", commit])) : []);

/**
 * A submodule whose files the task has left alone is pinned as the branch and the base have it, even if those files are
 * older. Any other moves to a commit only if that one's files are those in the diff, and its remote has it.
 */
function withGitlinks(tree: string, position: Position): Pick<Committable, "tree" | "stranded"> {
  const { commit, mergeBase, pushed, first, now } = position;
  const [atStart, onBranch, onBase] = [pinsOf(commit), pinsOf(pushed), pinsOf(mergeBase)];
  const paths = new Set([...atStart.keys(), ...onBranch.keys(), ...onBase.keys()]);
  if (paths.size === 0) return { tree, stranded: [] };
  const inCommon = isKnown(pushed) ? pinsOf(ask(["merge-base", pushed, mergeBase])) : onBranch;
  const staged = new Map(
    gitlinksIn(ask(["ls-files", "-z", "--stage"], { env: { GIT_INDEX_FILE: ".git/index" } }) ?? ""),
  );
  const pinning = (path: string, id: string | undefined): Pick<Change, "path" | "after">[] => {
    const inner = fields(git(["ls-tree", "-r", "-z", "--name-only", tree, "--", `${asUtf8(path)}/`]));
    return [...inner.map((file) => ({ path: file, after: null })), { path, after: id ? { mode: GITLINK, id } : null }];
  };
  const [firstFiles, liveFiles] = [treeOf(first), treeOf(now)];
  const stranded: string[] = [];
  const changes = [...paths].flatMap((path) => {
    const inherited = (onBranch.get(path) === inCommon.get(path) ? onBase : onBranch).get(path);
    if (objectAt(firstFiles, path) === objectAt(liveFiles, path)) return pinning(path, inherited);
    const files = objectAt(tree, path);
    const trusted = [inherited, onBranch.get(path), onBase.get(path)].flatMap((id) => id ?? []);
    if (!files || trusted.length === 0 || (ask(["cat-file", "-t", files]) !== "tree" && !staged.has(path))) return [];
    const preferred = trusted.toSorted((a, b) => Number(b === staged.get(path)) - Number(a === staged.get(path)));
    const holdsFiles = (id: string): boolean =>
      id === files || (isKnown(id) && treeOf(shell(["with_submodules", id, files]).trim()) === files);
    const id = [...preferred, ...publishedHead(asUtf8(path))].find(holdsFiles);
    if (!id && preferred.some(isKnown)) stranded.push(path);
    return pinning(path, id ?? preferred[0]);
  });
  return { tree: withChanges(tree, changes), stranded };
}

function publishedHead(submodule: string): string[] {
  const inside = (...args: string[]): string | undefined => ask(["--git-dir", `./${submodule}/.git`, ...args]);
  const head = inside("rev-parse", "--verify", "--quiet", "HEAD^{commit}");
  if (!head || inside("rev-list", "-1", head, "--not", "--remotes", "--tags") !== "") return [];
  if (!isKnown(head)) shell(["import_commit", head, submodule]);
  return [head];
}

function inLfs(tree: string, changes: Change[]): { path: string; entry: Entry }[] {
  const files = changes.flatMap(({ path, after }) => (after?.mode.startsWith("100") ? { path, entry: after } : []));
  const input = listOf(files.map(({ path }) => path));
  const filters = fields(
    shell(["with_rules", "check-attr", "-z", "--cached", "--stdin", "filter"], { ...indexOf(tree), input }),
  );
  return files.filter((_, index) => filters[3 * index + 2] === "lfs");
}

/** Nothing for a file that is a pointer already, or empty. */
function exportObject(blob: string): LfsObject | undefined {
  const size = Number(git(["cat-file", "-s", blob]));
  if (size === 0 || (size < POINTER_BYTES && git(["cat-file", "blob", blob]).startsWith(POINTER))) return undefined;
  const file = `${OUT}/${blob}`;
  const stdout = fs.openSync(file, "w");
  git(["cat-file", "blob", blob], { stdout });
  fs.closeSync(stdout);
  const oid = run("sha256sum", [file]).slice(0, 64);
  fs.renameSync(file, `${OUT}/${oid}`);
  return { oid, size };
}
