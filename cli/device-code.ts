import { setTimeout as sleep } from "node:timers/promises";
import { type ErrorCode, problemOf, SlipwayError } from "../protocol/errors.ts";
import type { DeviceCode } from "../protocol/sign-in.ts";
import { oneLine, progress } from "./terminal.ts";

const SHORTEST_INTERVAL_MS = 500;
/** Long enough for a restart of the edge, and for a rate limit's minute to pass. */
const OUTAGE_MS = 70_000;
const PASSING: ErrorCode[] = ["edge_unreachable", "provider_unreachable", "internal", "too_many_requests"];

/**
 * Shows a code, and asks until a person has confirmed it. The edge says when it has expired, and gives the outcome only
 * once: `ifLost` tells what to do when that answer may have gone missing.
 */
export async function awaitApproval<Outcome>(
  { url, code, intervalMs }: DeviceCode,
  ask: () => Promise<Outcome | null>,
  ifLost: string,
): Promise<Outcome> {
  progress(`Open ${oneLine(url, 2000)} and enter this code: ${oneLine(code)}\nWaiting for that. Ctrl-C gives up.`);
  let failingSince: number | undefined;
  for (;;) {
    await sleep(Math.max(SHORTEST_INTERVAL_MS, intervalMs));
    try {
      const outcome = await ask();
      if (outcome !== null) return outcome;
      failingSince = undefined;
    } catch (error) {
      const problem = problemOf(error);
      const isPassing = PASSING.includes(problem.code);
      if (failingSince === undefined) {
        if (!isPassing) throw error;
        progress(`${problem.message} Trying again.`);
        failingSince = performance.now();
      } else if (!isPassing || performance.now() - failingSince > OUTAGE_MS) {
        const message = `An answer of Slipway was lost, perhaps the approval. ${problem.message}`;
        throw new SlipwayError(problem.code, message, ifLost);
      }
    }
  }
}
