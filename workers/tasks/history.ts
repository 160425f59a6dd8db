import type { Edit } from "../../protocol/changes.ts";
import { type HookRun, HookRunItem } from "../../protocol/inspection.ts";
import { type RequestRecord, requestEntryId } from "../../protocol/requests.ts";
import type { Task, TaskWithTurns, Turn } from "../../protocol/tasks.ts";
import type { Journal } from "../work/journal.ts";
import type { Decision } from "../work/machine.ts";
import { EDIT_PREFIX, type TaskState, TURN_END_PREFIX, turnEndId } from "./machine/state.ts";

// A task's past turns and requests are in its journal alone.

const LISTED_HOOK_RUNS = 50;

export type PastRequest = RequestRecord & { turn: number };

export function withTurns(task: Task, journal: Journal): TaskWithTurns {
  const ended = journal.withPrefix(TURN_END_PREFIX).flatMap(({ body }) => (body.kind === "turnEnd" ? [body.turn] : []));
  const edits = journal.withPrefix(EDIT_PREFIX).flatMap(({ body }) => (body.kind === "edit" ? [body.edit] : []));
  return { ...task, edits, turns: task.status === "idle" ? ended : [...ended, task.turn] };
}

export function endedTurn(journal: Journal, number: number): Turn | undefined {
  const body = journal.find(turnEndId(number))?.body;
  return body?.kind === "turnEnd" ? body.turn : undefined;
}

export function editIn(journal: Journal, id: string): Edit | undefined {
  const body = journal.find(EDIT_PREFIX + id)?.body;
  return body?.kind === "edit" ? body.edit : undefined;
}

export function requestsIn(journal: Journal): PastRequest[] {
  return journal
    .withPrefix(requestEntryId(""))
    .flatMap(({ turn, body }) => (body.kind === "request" ? [{ turn, request: body.request, state: body.state }] : []));
}

/** The newest come first. */
export function hookRunsIn(journal: Journal, task: string): HookRun[] {
  return journal.newestItems("hookRun", LISTED_HOOK_RUNS).flatMap(({ body, turn, text }) => {
    const run = body.kind === "item" ? HookRunItem.safeParse(body.item).data : undefined;
    return run ? { ...run, task, turn, output: text.slice(0, 2000).toWellFormed() } : [];
  });
}

/** A turn's last entry is written again when its changes or checks are amended, which is no second end. */
export function turnsEnded({ turn: before }: TaskState["task"], { entries = [] }: Decision<TaskState>): Turn[] {
  const firstOpen = before.status === "running" ? before.number : before.number + 1;
  return entries.flatMap(({ body }) => (body.kind === "turnEnd" && body.turn.number >= firstOpen ? body.turn : []));
}
