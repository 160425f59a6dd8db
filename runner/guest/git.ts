// What the programs that program.sh runs do with Git. Paths are kept as Latin-1, which passes any bytes through.
import { spawnSync } from "node:child_process";
import fs from "node:fs";

export const OUT = `/slipway/store/work${process.env.STORE_SUFFIX}`;
export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
export const GITLINK = "160000";

/** The names beside conflict markers. */
export const SIDES = { ours: "this-task", theirs: "pushed-by-others" };

/** Ends the name of the task's own side of a conflict that has no markers. Git names a file that it moves aside so too. */
export const SPARE = `~${SIDES.ours}`;

const NOBODY = ["-c", "user.name=Slipway", "-c", "user.email=agent@slipway.invalid"];
const WRONG_USAGE = 129;

export type Entry = { mode: string; id: string };

/** Null is a file that is not there. */
export type Change = { path: string; before: Entry | null; after: Entry | null };

export type Options = { input?: string; env?: NodeJS.ProcessEnv; cwd?: string; stdout?: number };

export const asLatin1 = (text: string): string => Buffer.from(text).toString("latin1");
export const asUtf8 = (path: string): string => Buffer.from(path, "latin1").toString();
export const fields = (output: string): string[] => output.split("\0").slice(0, -1);
export const listOf = (paths: string[]): string => paths.map((path) => `${path}\0`).join("");

type Outcome = { status: number | null; output: string; complaint: string };

function attempt(program: string, args: string[], { input = "", env, cwd, stdout }: Options = {}): Outcome {
  const result = spawnSync(program, args, {
    input: Buffer.from(input, "latin1"),
    env: { ...process.env, ...env },
    cwd,
    stdio: ["pipe", stdout ?? "pipe", "pipe"],
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  const complaint = result.stderr?.toString() || (result.error?.message ?? "");
  return { status: result.status, output: result.stdout?.toString("latin1") ?? "", complaint };
}

export function run(program: string, args: string[], options?: Options): string {
  const { status, output, complaint } = attempt(program, args, options);
  if (status !== 0) throw new Error(complaint);
  return output;
}

export const git = (args: string[], options?: Options): string => run("git", args, options);

/** For a question to which Git may answer no. */
export function ask(args: string[], options?: Options): string | undefined {
  const { status, output } = attempt("git", args, options);
  return status === 0 ? output.trim() : undefined;
}

/** Calls a function of task-tree.sh. */
export function shell(args: string[], options?: Options): string {
  const script = 'for part in store submodules task-tree; do source "/slipway/scripts/$part.sh"; done; "$@"';
  const { GIT_WORK_TREE = "", STORE_SUFFIX = "" } = { ...process.env, ...options?.env };
  return run("bash", ["--norc", "-c", script, "shell", GIT_WORK_TREE, STORE_SUFFIX, ...args], options);
}

export const treeOf = (revision: string): string =>
  revision
    ? git(["rev-parse", "--verify", revision.includes(":") ? revision : `${revision}^{tree}`]).trim()
    : EMPTY_TREE;

export const isAncestor = (older: string, newer: string): boolean =>
  ask(["merge-base", "--is-ancestor", older, newer]) !== undefined;

export function difference(from: string, to: string, ...options: string[]): Change[] {
  const entry = (mode = "", id = ""): Entry | null => (mode === "000000" ? null : { mode, id });
  const records = git(["diff-tree", "-r", "-z", ...options, from, to]).matchAll(
    /:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g,
  );
  return [...records].map(([, oldMode, mode, oldId, id, path = ""]) => ({
    path,
    before: entry(oldMode, oldId),
    after: entry(mode, id),
  }));
}

/** The options that give Git an index with this tree in it. */
export function indexOf(tree: string): { env: NodeJS.ProcessEnv } {
  const options = { env: { GIT_INDEX_FILE: "/tmp/program-index" } };
  git(["read-tree", tree], options);
  return options;
}

export function withChanges(tree: string, changes: Pick<Change, "path" | "after">[]): string {
  if (changes.length === 0) return tree;
  const removalsFirst = changes.toSorted((a, b) => Number(a.after !== null) - Number(b.after !== null));
  const lines = removalsFirst.map(({ path, after }) => `${after?.mode ?? 0} ${after?.id ?? EMPTY_TREE}\t${path}`);
  const index = indexOf(tree);
  git(["update-index", "-z", "--index-info"], { ...index, input: listOf(lines) });
  return git(["write-tree"], index).trim();
}

/** `tree`, with these paths as `source` has them. */
export function picking(tree: string, source: string, paths: ReadonlySet<string>): string {
  return withChanges(tree, paths.size === 0 ? [] : difference(tree, source).filter(({ path }) => paths.has(path)));
}

export const objectAt = (tree: string, path: string): string | undefined =>
  ask(["rev-parse", "--verify", "--quiet", `${tree}:${asUtf8(path)}`]);

export type Merged = { tree: string; conflicts: string[] };

/** Merges three trees without touching a file. The result has markers where there are conflicts. */
export function merge(base: string, ours: string, theirs: string): Merged {
  if (ours === base || ours === theirs) return { tree: theirs, conflicts: [] };
  const commit = (tree: string, ...parent: string[]): string => git([...NOBODY, "commit-tree", tree, ...parent]).trim();
  const root = commit(base);
  git(["update-ref", `refs/heads/${SIDES.ours}`, commit(ours, "-p", root)]);
  git(["update-ref", `refs/heads/${SIDES.theirs}`, commit(theirs, "-p", root)]);
  const options = ["--write-tree", "-z", "--name-only", "--no-messages", SIDES.ours, SIDES.theirs];
  const { status, output, complaint } = attempt("git", [
    "-c",
    "merge.directoryRenames=false",
    "merge-tree",
    ...options,
  ]);
  if (status === WRONG_USAGE) throw new Error("The runner needs Git 2.38 or later for this.");
  const [tree, ...conflicts] = fields(output);
  if (!tree) throw new Error(complaint);
  return { tree, conflicts };
}

/** Where the step from the live files to `target` would overwrite one that no checkpoint has, such as an ignored one. */
export function inTheWay(now: string, target: string): string[] {
  const changes = difference(now, target);
  const removed = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));
  const isTaken = (path: string, mayBeDirectory: boolean): boolean => {
    if (removed.has(path)) return false;
    const name = Buffer.from(path, "latin1");
    if (!fs.existsSync(name)) return false;
    if (!fs.lstatSync(name).isDirectory()) return true;
    return !mayBeDirectory && fs.readdirSync(name, "latin1").some((inner) => isTaken(`${path}/${inner}`, false));
  };
  const foldersOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  return changes
    .filter(({ before, after }) => !before && after?.mode !== GITLINK)
    .map(({ path }) => path)
    .filter((path) => foldersOf(path).some((folder) => isTaken(folder, true)) || isTaken(path, false));
}

/** Runs a program's one function. */
export function serve<Input, Output>(work: (input: Input) => Output): void {
  try {
    fs.writeFileSync(`${OUT}/answer.json`, JSON.stringify(work(JSON.parse(fs.readFileSync(0, "utf8")))));
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 1;
  }
}
