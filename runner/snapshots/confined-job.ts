import { type Problem, SlipwayError } from "../../protocol/errors.ts";
import { type Job, runJob } from "../sandbox/job.ts";
import type { Workspace } from "./workspace.ts";

/** `limit` is one that the job reached. Without a status, that ended it. */
export type Ending = { status: number | null; limit: Problem | undefined };

export type TenantJob = Pick<Job, "script" | "input" | "onOutput"> & { signal: AbortSignal };

/** Runs a tenant's setup or check in its workspace's world, and under its limits. */
export async function runConfined({ network, confinement, world }: Workspace, job: TenantJob): Promise<Ending> {
  const breach = new AbortController();
  let limit: Problem | undefined;
  const watch = confinement?.watch({
    onMemory(problem) {
      limit ??= problem;
    },
    onFatal(problem) {
      limit = problem;
      breach.abort(SlipwayError.from(problem));
    },
  });
  const status = await runJob(network, { ...world, ...job, signal: AbortSignal.any([job.signal, breach.signal]) })
    .then(
      (result) => result.status,
      (error) => (breach.signal.aborted && error === breach.signal.reason ? null : Promise.reject(error)),
    )
    .finally(() => watch?.[Symbol.dispose]());
  return { status: breach.signal.aborted ? null : status, limit };
}
