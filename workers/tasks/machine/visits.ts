import type { ChannelRequest } from "../../../protocol/channel-link.ts";
import { type Problem, SlipwayError } from "../../../protocol/errors.ts";
import type { TaskState } from "./state.ts";
import { refuseHelp } from "./trial.ts";
import { requireIdle } from "./turns.ts";

const WRITING: ChannelRequest["ask"][] = [
  "saveFile",
  "createDirectory",
  "copyFile",
  "deleteFile",
  "startTerminal",
  "restartService",
  "undo",
];

export const taskDeleted: Problem = {
  code: "not_found",
  message: "This task has been deleted.",
  hint: "Start a new one.",
};

export function requireFiles({ task }: TaskState): void {
  if (!task.base)
    throw new SlipwayError("wrong_state", "This task has no files yet.", "They are there once a turn has started.");
}

export function requireChangeable(state: TaskState): void {
  const { archived, reviewOf } = state.task;
  requireFiles(state);
  if (archived) throw new SlipwayError("archived", "This task is archived.", "Restore it first.");
  if (reviewOf)
    throw new SlipwayError(
      "forbidden",
      "This task is a review, which changes and pushes nothing.",
      `Do that in the task ${reviewOf}.`,
    );
}

/** Refuses what is not worth waking the task for. */
export function requireVisitable(state: TaskState, request: ChannelRequest): void {
  const { task } = state;
  if (task.deleted) throw SlipwayError.from(taskDeleted);
  requireFiles(state);
  if (WRITING.includes(request.ask)) {
    requireChangeable(state);
    refuseHelp(state);
  }
  if (request.ask === "joinCall" && task.status === "idle")
    throw task.turn.problem
      ? SlipwayError.from(task.turn.problem)
      : new SlipwayError("wrong_state", "The call has ended.", "Call again.");
  if (request.ask === "undo") requireIdle(state);
  else if (!task.awake && "id" in request && request.ask !== "startTerminal")
    throw new SlipwayError("not_found", "That terminal ended when the task went to sleep.", "Start a new one.");
}
