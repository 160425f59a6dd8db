import fs from "node:fs";
import { type Base, tipsOf } from "../../protocol/environments.ts";
import { limits } from "../../protocol/limits.ts";
import { LOCK_FILE } from "../preparation/ecosystems.ts";
import { guest, type Mount } from "../sandbox/description.ts";
import { expectJob } from "../sandbox/job.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import { checkOut, isSameBase } from "./checkout.ts";
import type { Folder } from "./folders.ts";

/** A merge base is empty in a repository that started without a commit. */
export type Marks = {
  /** The repository's tree or, with several, a tree that has each one's under its name. */
  tree: string;
  mergeBase: string;
  otherMergeBases?: string[] | undefined;
};

/** `leftOut` are the first few files that could not be read, or that the disk has no room for. */
export type Checkpoint = Marks & { leftOut: string[] };

/** By folder. */
export const mergeBasesOf = ({ mergeBase, otherMergeBases = [] }: Marks): string[] => [mergeBase, ...otherMergeBases];

export function marksOf(tree: string, [mergeBase = "", ...otherMergeBases]: string[]): Marks {
  return otherMergeBases.length > 0 ? { tree, mergeBase, otherMergeBases } : { tree, mergeBase };
}

/** A workspace's store, and those that it borrows objects from. */
export function checkpointMounts(workspace: Workspace, writable: boolean): Mount[] {
  const { store } = workspace.ground;
  return [
    { source: workspace.path("store"), target: "/slipway/store", writable },
    ...workspace.mirrorMounts,
    ...(store ? [{ source: store, target: "/slipway/snapshot-store" }] : []),
  ];
}

type StoreJob = {
  script: string;
  purpose: string;
  /** `own` names a folder's part of a checkpoint. */
  args(folder: Folder, own: (tree: string) => string): string[];
  source?: Workspace;
  signal?: AbortSignal | undefined;
};

/**
 * Runs a script for each folder in turn, and gives the lines that each printed. The store is writable only here, where
 * none of the tenant's programs or settings take part. The files are writable only to take those of a `source`.
 */
async function inStore(workspace: Workspace, job: StoreJob, folders = workspace.folders): Promise<string[][]> {
  const { script, purpose, args, source, signal } = job;
  const mounts = [
    { source: workspace.path("files/workspace"), target: guest.workspace, writable: source !== undefined },
    ...checkpointMounts(workspace, true),
    ...(source ? [{ source: source.path("store"), target: "/slipway/other-store" }] : []),
  ];
  const outputs: string[][] = [];
  for (const folder of folders) {
    const own = (tree: string): string => (workspace.folders.length > 1 ? `${tree}:${folder.name}` : tree);
    const output = await expectJob(
      workspace.site.launcher,
      { script: [script, folder.path, folder.suffix, ...args(folder, own)], mounts, signal },
      "checkpoint_failed",
      purpose,
    );
    outputs.push(output.split("\n").slice(0, -1));
  }
  return outputs;
}

const commitOf = (base: Base, { index }: Folder): string => tipsOf(base)[index]?.commit ?? "";

/** `reset` starts from the base commit, `first` from the snapshot's own checkpoint, and `next` from the last one. */
export async function takeCheckpoint(
  workspace: Workspace,
  base: Base,
  mode: "reset" | "first" | "next",
  signal?: AbortSignal,
): Promise<Checkpoint> {
  const { folders, site } = workspace;
  // The files, and then two patches of them.
  const room = (): string => String(Math.floor(site.disk.guard.freeBytes / 4));
  const job = { purpose: "record the workspace's files", signal };
  const outputs = await inStore(workspace, {
    ...job,
    script: "checkpoint.sh",
    args: (folder) => [mode, tipsOf(base)[folder.index]?.branch ?? "", commitOf(base, folder), room()],
  });
  const entries = (): string[] => folders.map(({ index, name }) => `040000 tree ${outputs[index]?.[0]}\t${name}`);
  const [[tree = ""] = []] =
    folders.length > 1
      ? await inStore(workspace, { ...job, script: "join.sh", args: entries }, folders.slice(0, 1))
      : outputs;
  const mergeBases = outputs.map(([, mergeBase = ""]) => mergeBase);
  const leftOut = folders.flatMap(({ index, prefix }) => outputs[index]?.slice(2).map((file) => prefix + file) ?? []);
  return { ...marksOf(tree, mergeBases), leftOut };
}

/** The checkpoint of a workspace that no agent has touched yet. */
export function takeFirstCheckpoint(workspace: Workspace, base: Base, signal?: AbortSignal): Promise<Checkpoint> {
  return takeCheckpoint(workspace, base, isSameBase(base, workspace.ground.base) ? "first" : "reset", signal);
}

/** Of one folder. */
export type RawChanges = Pick<Folder, "name" | "prefix"> & { list: string; patch: Buffer<ArrayBuffer> };

/** Compares the turn's two checkpoints, and the whole task with its merge bases. */
export async function compareCheckpoints(
  workspace: Workspace,
  base: Base,
  first: string,
  before: string,
  after: Marks,
): Promise<Record<"turn" | "task", RawChanges[]>> {
  await inStore(workspace, {
    script: "diff.sh",
    purpose: "work out what changed",
    args: (folder, own) => [
      String(limits.blobBytes),
      commitOf(base, folder),
      mergeBasesOf(after)[folder.index] ?? "",
      ...[first, before, after.tree].map(own),
    ],
  });
  const read = (scope: string): Promise<RawChanges[]> =>
    Promise.all(
      workspace.folders.map(async ({ name, prefix, suffix }) => ({
        name,
        prefix,
        list: await fs.promises.readFile(workspace.path(`store/out/${scope}${suffix}.list`), "utf8"),
        patch: await fs.promises.readFile(workspace.path(`store/out/${scope}${suffix}.patch`)),
      })),
    );
  const changes = { turn: await read("turn"), task: await read("task") };
  await fs.promises.rm(workspace.path("store/out"), { recursive: true });
  return changes;
}

/** Gives a fresh view of the snapshot the files of a checkpoint in `source`'s store. */
export async function restoreCheckpoint(
  workspace: Workspace,
  base: Base,
  source: Workspace,
  tree: string,
  signal: AbortSignal,
): Promise<void> {
  await checkOut(workspace, base, signal);
  await takeFirstCheckpoint(workspace, base, signal);
  await resetFiles(workspace, source, tree, signal);
}

/** Gives a workspace whose own checkpoint is current the files of one in `source`'s store. */
export async function resetFiles(
  workspace: Workspace,
  source: Workspace,
  tree: string,
  signal: AbortSignal,
): Promise<void> {
  const lockFiles = await inStore(workspace, {
    script: "restore.sh",
    purpose: "copy the turn's files",
    args: (_folder, own) => [own(tree), LOCK_FILE],
    source,
    signal,
  });
  for (const { index, prefix } of workspace.folders)
    for (const file of lockFiles[index] ?? []) workspace.changedLockFiles.add(prefix + file);
}

/** Makes a restored store stand at `tree`, as it did on the runner that saved it. */
export async function adoptStore(
  workspace: Workspace,
  base: Base,
  first: string,
  tree: string,
  signal: AbortSignal,
): Promise<void> {
  await inStore(workspace, {
    script: "adopt-store.sh",
    purpose: "restore the checkpoints",
    args: (folder, own) => [commitOf(base, folder), own(first), own(tree)],
    signal,
  });
}
