import type { Task, Turn } from "../../protocol/tasks.ts";
import { SLIPWAY } from "../../protocol/values.ts";
import type { Bindings } from "../bindings.ts";
import { automationObject, casesObject, chatObject } from "../objects/names.ts";
import { isFinishedMessage } from "../search/passages.ts";
import type { Journal } from "../work/journal.ts";
import { endedTurn } from "./history.ts";
import { type Opening, openingId, openingOf, type TaskState } from "./machine/state.ts";

// What a delegated task tells the workflow, the automation or the run of cases that set it to work.

export type Progress = {
  task: Task;
  /** The newest turn is one in which Codex works. */
  isPrompted: boolean;
  /** Codex's part of it is over, and its checks have begun. */
  isChecking: boolean;
};

/** A run's part of a task: the turn that it opened, and those that Slipway added to that. */
export type Stint = {
  task: Task;
  /** Once somebody has opened a turn of their own: the last turn before that. */
  overtaken: Turn | undefined;
  hasChangedFiles: boolean;
  /** The last thing that Codex has said. */
  said: { id: string; text: string } | undefined;
};

export function stintOf(task: Task, journal: Journal, first: number): Stint {
  const openingAt = (number: number): Opening | undefined => openingOf(journal.find(openingId(number)));
  // After a rate limit, a turn may be opened by the same message again.
  const isAdded = (number: number): boolean => {
    const message = openingAt(number)?.message;
    return message !== undefined && (message.author.id === SLIPWAY.id || message.id === openingAt(first)?.message.id);
  };
  let last = first;
  while (isAdded(last + 1)) last += 1;
  const turns = Array.from({ length: last - first + 1 }, (_, index) => endedTurn(journal, first + index));
  const message = journal.newestItem("agentMessage", last);
  return {
    task,
    overtaken: last < task.turn.number ? turns.at(-1) : undefined,
    hasChangedFiles: turns.some((turn) => turn?.changes),
    said:
      message && message.turn >= first && isFinishedMessage(message)
        ? { id: message.id, text: message.text }
        : undefined,
  };
}

export function progressOf(task: Task, journal: Journal): Progress {
  const opening = openingId(task.turn.number);
  const body = journal.find(opening)?.body;
  const isPrompted = body?.kind !== "message" || body.action === "prompt" || body.action === "goal";
  return { task, isPrompted, isChecking: journal.hasSince(opening, "check") };
}

/** Those are told to look whenever this changes. */
export function newsOf({ task, watcher }: TaskState): unknown {
  const { origin, automation, caseRun, status, turn, pause, shared, deleted } = task;
  const common = [status === "idle", turn.number, pause, shared, deleted];
  return [
    (automation || watcher || caseRun) && [...common, task.delivery?.status],
    origin && [...common, task.requests.map(({ id }) => id), task.waitingFor, task.tree, task.owner.id],
  ];
}

export async function report(env: Bindings, team: string, { task, watcher, build }: TaskState): Promise<void> {
  const { origin, automation, caseRun } = task;
  for (const id of new Set([automation?.id, watcher])) if (id) await automationObject(env, team, id).nudge();
  if (caseRun) await casesObject(env, team, build.environment).nudge();
  if (origin) await chatObject(env, team, origin.chat).taskChanged(origin.workflow);
}
