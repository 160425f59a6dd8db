import type { Changes } from "../../../protocol/changes.ts";
import type { ChannelRequest } from "../../../protocol/channel-link.ts";
import type { Check } from "../../../protocol/checks.ts";
import { type Problem, SlipwayError } from "../../../protocol/errors.ts";
import { type Draft, type TaskState, turnEndId } from "./state.ts";

const WRITING: ChannelRequest["ask"][] = [
  "saveFile",
  "createDirectory",
  "copyFile",
  "deleteFile",
  "startTerminal",
  "restartService",
];

export const taskDeleted: Problem = {
  code: "not_found",
  message: "This task has been deleted.",
  hint: "Start a new one.",
};

/** Refuses what is not worth waking the task for. */
export function requireVisitable({ task }: TaskState, request: ChannelRequest): void {
  if (task.deleted) throw SlipwayError.from(taskDeleted);
  if (!task.base)
    throw new SlipwayError("wrong_state", "This task has no files yet.", "They are there once a turn has started.");
  if (task.archived && WRITING.includes(request.ask))
    throw new SlipwayError("archived", "This task is archived.", "Restore it first.");
  if (!task.awake && "id" in request && request.ask !== "startTerminal")
    throw new SlipwayError("not_found", "That terminal ended when the task went to sleep.", "Start a new one.");
}

/** A person has edited the files, so the newest checks no longer judge them. */
export function noteEdits(draft: Draft, changes: Changes | null): void {
  const { task } = draft;
  const hasVerdict = ({ status }: Check): boolean => status === "passed" || status === "failed";
  task.changes = changes;
  if (task.status !== "idle" || !task.turn.checks.some(hasVerdict)) return;
  task.turn.checks = task.turn.checks.map((check) => (hasVerdict(check) ? { ...check, status: "stale" } : check));
  const { number } = task.turn;
  draft.entries.push({ id: turnEndId(number), turn: number, text: "", body: { kind: "turnEnd", turn: task.turn } });
}
