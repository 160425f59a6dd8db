import { type Problem, SlipwayError } from "../../protocol/errors.ts";
import type { BuildOrder } from "../../protocol/fleet.ts";
import type { NewEntry } from "../../protocol/journal.ts";
import type { TurnResult } from "../../protocol/link.ts";
import { runnerLost, stopped } from "../../protocol/problems.ts";
import type { Task, Turn } from "../../protocol/tasks.ts";
import type { Person } from "../../protocol/values.ts";
import type { Decision, Facts, Machine, WorkEvent } from "../work/machine.ts";

/** After this long the edge ends a stopping turn by itself; the runner's account of it is added when it comes. */
const STOP_MS = 9000;
const TITLE_CHARACTERS = 80;

export type TaskState = {
  task: Omit<Task, "outcome" | "changed">;
  build: BuildOrder;
  /** The runner that has the build's snapshot, and so the task's files. */
  runner: string;
  /** The branch that was asked for; null for the remote's default. */
  requestedBranch: string | null;
  stopBy: number | null;
};

export type TaskCommand = { type: "message"; prompt: string; author: Person } | { type: "stop" };

export type TaskSeed = Pick<TaskState, "build" | "runner" | "requestedBranch"> & {
  id: string;
  environment: string;
  buildNumber: number;
  prompt: string;
  author: Person;
};

export const TURN_END_PREFIX = "end-";
export const turnEndId = (turn: number): string => `${TURN_END_PREFIX}${turn}`;
export const messageId = (turn: number): string => `message-${turn}`;

export function createTask(
  { id, environment, buildNumber, prompt, author, ...placement }: TaskSeed,
  now: number,
): Decision<TaskState> {
  const task: TaskState["task"] = {
    id,
    title: titleOf(prompt),
    environment,
    scriptedModel: placement.build.spec.scriptedModel,
    status: "queued",
    createdBy: author,
    createdAt: now,
    updatedAt: now,
    build: buildNumber,
    branch: `slipway/${id}`,
    base: null,
    turn: newTurn(1, now),
    changes: null,
    waitingFor: null,
  };
  return { state: { ...placement, task, stopBy: null }, entries: [messageEntry(1, prompt, author, now)] };
}

function decide(state: TaskState, input: TaskCommand | WorkEvent, facts: Facts): Decision<TaskState> {
  const { status, turn } = state.task;
  const unchanged = { state };
  const change = (task: Partial<TaskState["task"]>): TaskState => ({ ...state, task: { ...state.task, ...task } });
  const cutShort = (outcome: "failed" | "interrupted", problem: Problem): Decision<TaskState> =>
    status === "idle"
      ? unchanged
      : endTurn(state, { status: outcome, problem, usage: null, checks: [], changes: null }, facts);

  switch (input.type) {
    case "message": {
      if (status !== "idle")
        throw new SlipwayError(
          "turn_running",
          `Turn ${turn.number} is still running.`,
          "Wait for it to end, or stop it.",
        );
      const next = newTurn(turn.number + 1, facts.now);
      return {
        state: change({ status: "queued", turn: next, updatedAt: facts.now }),
        entries: [messageEntry(next.number, input.prompt, input.author, facts.now)],
      };
    }
    case "stop":
      if (status === "idle" || status === "stopping") return unchanged;
      if (status === "queued") return cutShort("interrupted", stopped);
      return { state: { ...change({ status: "stopping" }), stopBy: facts.now + STOP_MS } };
    case "deadline":
      return state.stopBy !== null && facts.now >= state.stopBy ? cutShort("interrupted", stopped) : unchanged;
    case "waiting":
      return status === "queued" ? { state: change({ waitingFor: input.reason }) } : unchanged;
    case "runnerJoined":
      return status === "queued" ? { state: change({ status: "starting", waitingFor: null }) } : unchanged;
    case "runnerLost":
      return cutShort("interrupted", runnerLost);
    case "refused":
      return cutShort("failed", input.problem);
    case "turnStarted": {
      const isAwaited = status === "starting" && input.turn === turn.number;
      return { state: change({ base: input.base, status: isAwaited ? "running" : status }) };
    }
    case "turnEnded":
      if (input.turn === turn.number && status !== "idle") return endTurn(state, input.result, facts);
      return amendTurn(state, input.turn, input.result, facts);
    case "buildEnded":
      return unchanged;
  }
}

function endTurn(state: TaskState, { changes, ...result }: TurnResult, facts: Facts): Decision<TaskState> {
  const turn: Turn = { ...state.task.turn, ...result, changes: changes?.turn ?? null, endedAt: facts.now };
  const task: TaskState["task"] = {
    ...state.task,
    status: "idle",
    turn,
    changes: changes ? changes.task : state.task.changes,
    waitingFor: null,
    updatedAt: facts.now,
  };
  const abandoned = facts.unfinishedSince(messageId(turn.number)).map(abandon);
  return { state: { ...state, task, stopBy: null }, entries: [...abandoned, turnEndEntry(turn)] };
}

/** The edge had already ended this turn. Its status stands, but what it changed and used is worth knowing. */
function amendTurn(
  state: TaskState,
  number: number,
  { changes, usage }: TurnResult,
  facts: Facts,
): Decision<TaskState> {
  const body = facts.entry(turnEndId(number))?.body;
  if (body?.kind !== "turnEnd") return { state };
  const turn: Turn = { ...body.turn, usage, changes: changes?.turn ?? body.turn.changes };
  const task = {
    ...state.task,
    turn: number === state.task.turn.number ? turn : state.task.turn,
    changes: changes ? changes.task : state.task.changes,
  };
  const abandoned = facts
    .unfinishedSince(messageId(number))
    .filter((entry) => entry.turn === number)
    .map(abandon);
  return { state: { ...state, task }, entries: [...abandoned, turnEndEntry(turn)] };
}

function abandon(entry: NewEntry): NewEntry {
  const { body } = entry;
  if (body.kind === "check") return { ...entry, body: { ...body, check: { ...body.check, status: "skipped" } } };
  return body.kind === "item" ? { ...entry, body: { ...body, state: "abandoned" } } : entry;
}

function newTurn(number: number, now: number): Turn {
  return {
    number,
    status: "running",
    problem: null,
    changes: null,
    checks: [],
    usage: null,
    startedAt: now,
    endedAt: null,
  };
}

function messageEntry(turn: number, text: string, author: Person, at: number): NewEntry {
  return { id: messageId(turn), turn, text, body: { kind: "message", author, at } };
}

function turnEndEntry(turn: Turn): NewEntry {
  return { id: turnEndId(turn.number), turn: turn.number, text: "", body: { kind: "turnEnd", turn } };
}

function titleOf(prompt: string): string {
  const [firstLine = ""] = prompt.trim().split(/[\r\n]/, 1);
  const characters = [
    ...firstLine
      .slice(0, 1000)
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim(),
  ];
  return characters.length > TITLE_CHARACTERS
    ? `${characters.slice(0, TITLE_CHARACTERS - 1).join("")}…`
    : characters.join("");
}

export const taskMachine: Machine<TaskState, TaskCommand, Task> = {
  decide,
  head: ({ task }) => ({
    ...task,
    outcome: task.turn.status,
    changed: task.changes && {
      files: task.changes.files,
      additions: task.changes.additions,
      deletions: task.changes.deletions,
    },
  }),
  phase({ task }) {
    if (task.status === "idle") return "rest";
    return task.status === "queued" ? "waiting" : "active";
  },
  deadline: ({ stopBy }) => stopBy,
  work: ({ build, requestedBranch, runner }) => ({ work: { kind: "task", build, branch: requestedBranch }, runner }),
};
