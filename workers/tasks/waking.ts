import { SlipwayError } from "../../protocol/errors.ts";
import type { PoolObject } from "../fleet/object.ts";
import type { RunnerLink } from "../work/runner-link.ts";
import { taskMachine } from "./machine/decide.ts";
import type { TaskState } from "./machine/state.ts";

/** Resolves once a runner has the task and takes visitors, or throws. */
export async function wake(
  link: RunnerLink,
  state: () => TaskState,
  pool: () => DurableObjectStub<PoolObject>,
): Promise<void> {
  // Between turns, a runner that is leaving is about to hand the task over.
  const takesVisitors = (): boolean =>
    link.runner !== undefined && (!link.isLeaving || taskMachine.phase(state()) === "active");
  if (takesVisitors()) return;
  const { status, isStranded } = link.lease;
  const isHeld = status === "held" && !isStranded;
  const isAway = isHeld && !(await pool().runners()).some(({ id, connected }) => connected && id === state().runner);
  if (takesVisitors()) return;
  const refusal = isAway ? "The runner that has its files is not connected." : await link.summon();
  if (!refusal) return;
  throw new SlipwayError(
    "runner_unavailable",
    `The task cannot be woken. ${refusal}`,
    "Try again later. The conversation and the changes can be read meanwhile.",
  );
}
