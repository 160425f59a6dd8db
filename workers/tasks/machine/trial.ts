import { SlipwayError } from "../../../protocol/errors.ts";
import type { TaskState } from "./state.ts";

// A case's verdict can publish a build, so nobody may help it along.

export const isBeingTried = ({ isOnTrial, task }: TaskState): boolean =>
  Boolean(isOnTrial) && (task.status !== "idle" || task.pause !== null);

export function refuseHelp(state: TaskState): void {
  if (isBeingTried(state))
    throw new SlipwayError(
      "wrong_state",
      "This task is a case that is being run.",
      "Wait for its verdict, or stop it.",
    );
}
