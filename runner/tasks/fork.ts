import fs from "node:fs";
import path from "node:path";
import { SlipwayError } from "../../protocol/errors.ts";
import { expectJob } from "../sandbox/job.ts";
import type { Site } from "../site.ts";
import { TaskRecord } from "./record.ts";

/** Copies a task's checkpoints, threads and attachments for a fork. Its workspace is made from them at its first turn. */
export async function forkTask({ disk, launcher }: Site, from: string, turn: number, to: string): Promise<void> {
  const parent = new TaskRecord(disk.task(from));
  const { base, firstTree, imageBytes, landmarks = {} } = parent.content;
  const origin = parent.landmarkAt(turn);
  const newest = parent.content.turn;
  if (newest && newest.number <= turn && !newest.result) {
    throw new SlipwayError(
      "turn_running",
      `The runner is still recording turn ${newest.number}.`,
      "Try again in a moment.",
    );
  }
  if (!origin)
    throw new SlipwayError("wrong_state", `The task had no files yet at turn ${turn}.`, "Fork from a later turn.");

  const scratch = disk.scratch();
  const inWorkspace = (directory: string, part: string): string => path.join(directory, "workspace", part);
  try {
    const mounts = ["store", "codex"].flatMap((part) => {
      launcher.makeWritable(inWorkspace(scratch, part));
      return [
        { source: inWorkspace(disk.task(from), part), target: `/slipway/from/${part}` },
        { source: inWorkspace(scratch, part), target: `/slipway/to/${part}`, writable: true },
      ];
    });
    await expectJob(launcher, { script: ["fork.sh"], mounts }, "sandbox_failed", "copy the task");
    await fs.promises.cp(inWorkspace(disk.task(from), "given"), inWorkspace(scratch, "given"), { recursive: true });
    const inherited = Object.fromEntries(Object.entries(landmarks).filter(([number]) => Number(number) <= turn));
    new TaskRecord(scratch).update({ base, firstTree, imageBytes, origin, landmarks: inherited });
    // A request that was retried finds its work done.
    if (!fs.existsSync(disk.task(to))) fs.renameSync(scratch, disk.task(to));
  } finally {
    await disk.remove(scratch);
  }
}
