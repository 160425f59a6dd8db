import { limits } from "../../protocol/limits.ts";
import type { Revisions } from "../../protocol/review.ts";
import { commitTitles } from "../git/checkpoints.ts";
import { type Job, type JobResult, runJob } from "../sandbox/job.ts";
import type { Workspace } from "../snapshots/workspace.ts";

const READ_MS = 60_000;
const OUTPUT_CHARACTERS = 1_000_000;

/** Runs a script that reads the first repository with the tenant's own Git settings, and keeps the start of its output. */
export async function readRepository(
  workspace: Workspace,
  [name, ...args]: Job["script"],
  signal: AbortSignal,
): Promise<JobResult> {
  let stdout = "";
  const result = await runJob(workspace.site.launcher, {
    script: [name, workspace.repository, ...args],
    mounts: workspace.mounts.flatMap((mount) => (mount.target === "/tmp" ? [] : { ...mount, writable: false })),
    enclosure: workspace.confinement?.enclosure,
    signal: AbortSignal.any([signal, AbortSignal.timeout(READ_MS)]),
    onOutput(text, stream) {
      if (stream === "stdout" && stdout.length < OUTPUT_CHARACTERS) stdout += text;
    },
  });
  return { ...result, stdout };
}

export async function listRevisions(workspace: Workspace, signal: AbortSignal): Promise<Revisions> {
  const { stdout } = await readRepository(workspace, ["revisions.sh", String(limits.listedCommits)], signal);
  const lines = stdout.split("\n");
  const gap = lines.indexOf("");
  return { branches: lines.slice(0, gap), commits: commitTitles(lines.slice(gap)) };
}
