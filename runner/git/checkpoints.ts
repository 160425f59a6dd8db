import fs from "node:fs";

import type { Base } from "../../protocol/environments.ts";
import { limits } from "../../protocol/limits.ts";
import { guest, type Mount } from "../sandbox/description.ts";
import { expectJob } from "../sandbox/job.ts";
import { isSameBase, type Workspace } from "../snapshots/workspace.ts";

export type Checkpoint = {
  tree: string;
  /** Empty in a repository that started without a commit. */
  mergeBase: string;
  /** The first few files that could not be read, or that the disk has no room for. */
  leftOut: string[];
};

/** A workspace's store, and those that it borrows objects from. */
export function checkpointMounts(workspace: Workspace, writable: boolean): Mount[] {
  const { store } = workspace.ground;
  return [
    { source: workspace.path("store"), target: "/slipway/store", writable },
    workspace.mirror,
    ...(store ? [{ source: store, target: "/slipway/snapshot-store" }] : []),
  ];
}

/** The store is writable only here, where none of the tenant's programs or settings take part. */
function storeMounts(workspace: Workspace, filesWritable = false): Mount[] {
  const files = { source: workspace.path("files/workspace"), target: guest.workspace, writable: filesWritable };
  return [files, ...checkpointMounts(workspace, true)];
}

/** `reset` starts from the base commit, `first` from the snapshot's own checkpoint, and `next` from the last one. */
export async function takeCheckpoint(
  workspace: Workspace,
  base: Base,
  mode: "reset" | "first" | "next",
  signal?: AbortSignal,
): Promise<Checkpoint> {
  // The files, and then two patches of them.
  const room = Math.floor(workspace.site.disk.guard.freeBytes / 4);
  const output = await expectJob(
    workspace.site.launcher,
    {
      script: ["checkpoint.sh", workspace.repository, mode, base.branch, base.commit ?? "", String(room)],
      mounts: storeMounts(workspace),
      signal,
    },
    "checkpoint_failed",
    "record the workspace's files",
  );
  const [tree = "", mergeBase = "", ...leftOut] = output.split("\n").slice(0, -1);
  return { tree, mergeBase, leftOut };
}

/** The checkpoint of a workspace that no agent has touched yet. */
export function takeFirstCheckpoint(workspace: Workspace, base: Base, signal?: AbortSignal): Promise<Checkpoint> {
  return takeCheckpoint(workspace, base, isSameBase(base, workspace.ground.base) ? "first" : "reset", signal);
}

export type RawChanges = { list: string; patch: Buffer<ArrayBuffer> };

/** Compares the turn's two checkpoints, and the whole task with its merge base. */
export async function compareCheckpoints(
  workspace: Workspace,
  base: Base,
  first: string,
  before: string,
  after: Omit<Checkpoint, "leftOut">,
): Promise<Record<"turn" | "task", RawChanges>> {
  await expectJob(
    workspace.site.launcher,
    {
      script: [
        "diff.sh",
        workspace.repository,
        String(limits.blobBytes),
        base.commit ?? "",
        after.mergeBase,
        first,
        before,
        after.tree,
      ],
      mounts: storeMounts(workspace),
    },
    "checkpoint_failed",
    "work out what changed",
  );
  const read = async (name: string): Promise<RawChanges> => ({
    list: await fs.promises.readFile(workspace.path(`store/out/${name}.list`), "utf8"),
    patch: await fs.promises.readFile(workspace.path(`store/out/${name}.patch`)),
  });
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
  signal?: AbortSignal,
): Promise<void> {
  if (!isSameBase(base, workspace.ground.base)) await workspace.checkOut(base, signal);
  await takeFirstCheckpoint(workspace, base, signal);
  await resetFiles(workspace, source, tree, signal);
}

/** Gives a workspace whose own checkpoint is current the files of one in `source`'s store. */
export async function resetFiles(
  workspace: Workspace,
  source: Workspace,
  tree: string,
  signal?: AbortSignal,
): Promise<void> {
  const mounts = [...storeMounts(workspace, true), { source: source.path("store"), target: "/slipway/other-store" }];
  await expectJob(
    workspace.site.launcher,
    { script: ["restore.sh", workspace.repository, tree], mounts, signal },
    "checkpoint_failed",
    "copy the turn's files",
  );
}

/** Makes a restored store stand at `tree`, as it did on the runner that saved it. */
export async function adoptStore(
  workspace: Workspace,
  base: Base,
  first: string,
  tree: string,
  signal: AbortSignal,
): Promise<void> {
  await expectJob(
    workspace.site.launcher,
    {
      script: ["adopt-store.sh", workspace.repository, base.commit ?? "", first, tree],
      mounts: storeMounts(workspace),
      signal,
    },
    "checkpoint_failed",
    "restore the checkpoints",
  );
}
