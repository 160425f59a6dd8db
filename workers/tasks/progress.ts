import type { Task, Turn } from "../../protocol/tasks.ts";
import { SLIPWAY } from "../../protocol/values.ts";
import { isFinishedMessage } from "../search/passages.ts";
import type { Journal } from "../work/journal.ts";
import { endedTurn } from "./history.ts";
import { openingId, type TaskState } from "./machine/state.ts";

// What a delegated task tells the workflow or the automation that started it.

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
  const isAdded = (number: number): boolean => {
    const body = journal.find(openingId(number))?.body;
    return body?.kind === "message" && body.author.id === SLIPWAY.id;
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

/** That one is told to look whenever this changes. */
export function newsOf({ task, watcher }: TaskState): unknown {
  const { origin, automation, delivery, status, turn, requests, waitingFor, pause, tree, shared, owner, deleted } =
    task;
  const asked = requests.map(({ id }) => id);
  return [
    (automation || watcher || task.caseRun) && [
      status === "idle",
      turn.number,
      pause,
      delivery?.status,
      shared,
      deleted,
    ],
    origin && [status === "idle", turn.number, asked, waitingFor, pause, tree, shared, owner.id, deleted],
  ];
}
