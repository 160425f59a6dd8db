import { type RequestRecord, requestEntryId } from "../../protocol/requests.ts";
import type { Task, TaskWithTurns, Turn } from "../../protocol/tasks.ts";
import type { Journal } from "../work/journal.ts";
import { TURN_END_PREFIX, turnEndId } from "./machine/state.ts";

// A task's past turns and requests are in its journal alone.

export type PastRequest = RequestRecord & { turn: number };

export function withTurns(task: Task, journal: Journal): TaskWithTurns {
  const ended = journal.withPrefix(TURN_END_PREFIX).flatMap(({ body }) => (body.kind === "turnEnd" ? [body.turn] : []));
  return { ...task, turns: task.status === "idle" ? ended : [...ended, task.turn] };
}

export function endedTurn(journal: Journal, number: number): Turn | undefined {
  const body = journal.find(turnEndId(number))?.body;
  return body?.kind === "turnEnd" ? body.turn : undefined;
}

export function requestsIn(journal: Journal): PastRequest[] {
  return journal
    .withPrefix(requestEntryId(""))
    .flatMap(({ turn, body }) => (body.kind === "request" ? [{ turn, request: body.request, state: body.state }] : []));
}
