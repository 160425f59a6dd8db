import fs from "node:fs";
import { guest, type Mount } from "../sandbox/description.ts";
import { expectJob } from "../sandbox/job.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import type { Folder } from "./folders.ts";

// Jobs on a workspace's checkpoint store. It is writable only here, where none of the tenant's programs or settings take part.

/** A workspace's store, and those that it borrows objects from. */
export function checkpointMounts(workspace: Workspace, writable: boolean): Mount[] {
  const { store } = workspace.ground;
  return [
    { source: workspace.path("store"), target: "/slipway/store", writable },
    ...workspace.mirrorMounts,
    ...(store ? [{ source: store, target: "/slipway/snapshot-store" }] : []),
  ];
}

/** Names a folder's part of a checkpoint. */
export const partOf = ({ folders }: Workspace, { name }: Folder, tree: string): string =>
  folders.length > 1 ? `${tree}:${name}` : tree;

type StoreJob = {
  script: string;
  purpose: string;
  args(folder: Folder, own: (tree: string) => string): string[];
  input?: string;
  /** What it sees besides the files and the store. */
  mounts?: Mount[];
  /** Makes the files writable, so that they can be taken from this workspace's store. */
  source?: Workspace;
  signal?: AbortSignal | undefined;
};

/** Runs a script for each folder in turn, and gives the lines that each printed. */
export async function inStore(workspace: Workspace, job: StoreJob, folders = workspace.folders): Promise<string[][]> {
  const { script, purpose, args, input, source, signal } = job;
  const mounts = [
    { source: workspace.path("files/workspace"), target: guest.workspace, writable: source !== undefined },
    ...checkpointMounts(workspace, true),
    ...(source ? [{ source: source.path("store"), target: "/slipway/other-store" }] : []),
    ...(job.mounts ?? []),
  ];
  const outputs: string[][] = [];
  for (const folder of folders) {
    const own = (tree: string): string => partOf(workspace, folder, tree);
    const output = await expectJob(
      workspace.site.launcher,
      { script: [script, folder.path, folder.suffix, ...args(folder, own)], mounts, input, signal, isBare: true },
      "checkpoint_failed",
      purpose,
    );
    outputs.push(output.split("\n").slice(0, -1));
  }
  return outputs;
}

export type Program<Input> = { name: string; purpose: string; input: Input; signal: AbortSignal };

/** `directory` has the other files that the program wrote, until this is disposed of. */
export type Worked<Answer> = AsyncDisposable & { answer: Answer; directory: string };

/** Runs one of the programs in runner/guest on a folder. */
export async function runProgram<Input, Answer>(
  workspace: Workspace,
  folder: Folder,
  { name, input, ...job }: Program<Input>,
): Promise<Worked<Answer>> {
  const directory = workspace.path(`store/work${folder.suffix}`);
  await inStore(workspace, { ...job, script: "program.sh", args: () => [name], input: JSON.stringify(input) }, [
    folder,
  ]);
  const answer: Answer = JSON.parse(await fs.promises.readFile(`${directory}/answer.json`, "utf8"));
  return {
    answer,
    directory,
    [Symbol.asyncDispose]: () => fs.promises.rm(directory, { recursive: true, force: true }),
  };
}
