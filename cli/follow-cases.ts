import { setTimeout as sleep } from "node:timers/promises";
import type { CaseRun } from "../protocol/cases.ts";
import { problemOf, SlipwayError } from "../protocol/errors.ts";
import type { Connection } from "./connection.ts";
import { describeCaseRun } from "./descriptions/cases.ts";
import { OFFLINE_MS } from "./outages.ts";
import { breakSilence, oneLine, print, progress } from "./terminal.ts";

const POLL_MS = 500;

export function readRun(edge: Connection, environment: string, run: number): Promise<CaseRun> {
  const address = { team: edge.team, environment, run: String(run) };
  return edge.call("GET /teams/:team/environments/:environment/case-runs/:run", address);
}

async function readPatiently(edge: Connection, environment: string, run: number): Promise<CaseRun> {
  for (const deadline = performance.now() + OFFLINE_MS; ; await sleep(POLL_MS)) {
    try {
      return await readRun(edge, environment, run);
    } catch (error) {
      if (problemOf(error).code !== "edge_unreachable" || performance.now() > deadline) throw error;
    }
  }
}

/** Tells of each case as it ends, and gives the run as it ended. */
export async function followRun(edge: Connection, environment: string, number: number): Promise<CaseRun> {
  using _ = breakSilence("Still waiting for the cases");
  const told = new Set<string>();
  for (; ; await sleep(POLL_MS)) {
    const run = await readPatiently(edge, environment, number);
    for (const { case: id, name, status } of run.results) {
      if (status === "waiting" || status === "running" || told.has(id)) continue;
      told.add(id);
      progress(`[${told.size}/${run.results.length}] ${status}: ${oneLine(name)}`);
    }
    if (run.endedAt !== null) return run;
  }
}

/** Shows the run that a build waits for, and throws unless the build then goes live. */
export async function awaitPublication(edge: Connection, environment: string, number: number): Promise<void> {
  progress(`Publishing waits for run ${number} of the cases. It goes on if you leave.`);
  const run = await followRun(edge, environment, number);
  print(`${describeCaseRun(run)}\n`);
  if (!run.problem) return;
  const override = `To publish it all the same: slipway env publish ${environment} ${run.build} --override`;
  const cause = run.status === "cancelled" ? `Build ${run.build} was not published. ` : "";
  throw new SlipwayError(
    "not_publishable",
    cause + run.problem.message,
    run.status === "failed" ? override : run.problem.hint,
  );
}
