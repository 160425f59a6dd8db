import { SlipwayError } from "../../../protocol/errors.ts";
import { runnerLost } from "../../../protocol/problems.ts";
import { type Task, type TaskChange, TaskSummary } from "../../../protocol/tasks.ts";
import type { Decision, Facts, Machine, WorkEvent } from "../../work/machine.ts";
import { changeGoal, clearGoal, noteProgress, refuseGoalInPlanMode, setGoal } from "./goals.ts";
import { editQueued, markDelivered, pauseQueue, send, sendQueued, take } from "./queue.ts";
import { answer, ask, settle } from "./requests.ts";
import { changeSettings } from "./settings.ts";
import type { Draft, TaskCommand, TaskState } from "./state.ts";
import {
  amendTurn,
  cutShort,
  endTurn,
  goOn,
  meetDeadline,
  messageFrom,
  requireIdle,
  startTurn,
  stop,
} from "./turns.ts";

type Input = TaskCommand | WorkEvent;
type Rules = { [Type in Input["type"]]: (draft: Draft, input: Extract<Input, { type: Type }>) => void };

/** What each command and event does to a task. */
const rules: Rules = {
  message(draft, command) {
    send(draft, { ...messageFrom(draft, command, command.prompt), attachments: command.attachments }, command.mode);
  },
  editQueued: (draft, { message, prompt, position }) => editQueued(draft, message, prompt, position),
  deleteQueued: (draft, { message }) => take(draft, message),
  sendQueued: (draft, { message }) => sendQueued(draft, message),
  pauseQueue: (draft, { paused }) => pauseQueue(draft, paused),
  stop,
  continue(draft, sender) {
    goOn(draft, sender);
    draft.task.queuePaused = false;
  },
  compact: (draft, sender) => startTurn(draft, { action: "compact", message: messageFrom(draft, sender, "") }),
  acceptPlan(draft, sender) {
    const { task } = draft;
    if (!task.planReady)
      throw new SlipwayError("wrong_state", "There is no plan to accept.", "Let a turn in plan mode complete first.");
    task.settings = { ...task.settings, plan: false };
    startTurn(draft, { action: "prompt", message: messageFrom(draft, sender, "Implement the plan.") });
  },
  setGoal: (draft, command) => setGoal(draft, command, command),
  changeGoal: (draft, command) => changeGoal(draft, command, command),
  clearGoal,
  endTerminal({ state, task }, { terminal }) {
    if (!task.activity.terminals.some(({ id }) => id === terminal)) {
      throw new SlipwayError(
        "not_found",
        `The task has no background terminal ${terminal}.`,
        "It may have ended already.",
      );
    }
    if (!state.endTerminals.includes(terminal)) state.endTerminals.push(terminal);
  },
  answer: (draft, command) => answer(draft, command.request, command.answer, command.author),
  change,
  delete({ task }) {
    task.deleted = true;
  },

  deadline: meetDeadline,
  waiting({ task }, { reason }) {
    if (task.status === "queued") task.waitingFor = reason;
  },
  runnerJoined({ task }) {
    task.awake = true;
    task.waitingFor = null;
    if (task.status === "queued") task.status = "starting";
  },
  released({ task }) {
    task.awake = false;
    task.activity.terminals = [];
  },
  runnerLost: (draft) => cutShort(draft, "interrupted", runnerLost),
  refused: (draft, { problem }) => cutShort(draft, "failed", problem),
  turnStarted({ task }, { turn, base }) {
    task.base = base;
    if (task.status === "starting" && turn === task.turn.number) task.status = "running";
  },
  delivered: (draft, { turn, message }) => markDelivered(draft, turn, message),
  asked: (draft, { turn, request }) => ask(draft, turn, request),
  settled: (draft, { request }) => settle(draft, request),
  activity({ task }, { activity }) {
    task.activity = { ...task.activity, ...activity };
  },
  goalProgress: noteProgress,
  turnEnded(draft, { turn, result }) {
    if (turn === draft.task.turn.number && draft.task.status !== "idle") endTurn(draft, result);
    else amendTurn(draft, turn, result);
  },
  buildEnded() {},
};

function change(draft: Draft, { title, archived, settings }: TaskChange): void {
  const { state, task } = draft;
  task.title = title ?? task.title;
  if (settings) {
    task.settings = changeSettings(task.settings, settings, state.models);
    task.planReady &&= task.settings.plan;
    refuseGoalInPlanMode(draft);
  }
  if (archived) {
    requireIdle(draft);
    stop(draft);
  }
  task.archived = archived ?? task.archived;
}

function follow<Type extends Input["type"]>(type: Type, draft: Draft, input: Extract<Input, { type: Type }>): void {
  rules[type](draft, input);
}

function decide(before: TaskState, input: Input, facts: Facts): Decision<TaskState> {
  if (before.task.deleted) return { state: before };
  const state = structuredClone(before);
  const { task } = state;
  const draft: Draft = { ...facts, state, task, entries: [] };
  follow(input.type, draft, input);

  task.queuePaused &&= task.queue.length > 0;
  state.endTerminals = state.endTerminals.filter((terminal) =>
    task.activity.terminals.some(({ id }) => id === terminal),
  );
  return { state: JSON.stringify(state) === JSON.stringify(before) ? before : state, entries: draft.entries };
}

function head({ task }: TaskState): Task {
  const { changes } = task;
  const changed = changes && { files: changes.files, additions: changes.additions, deletions: changes.deletions };
  return { ...task, outcome: task.turn.status, changed };
}

export const taskMachine: Machine<TaskState, TaskCommand, Task> = {
  decide,
  head,
  published: (state) => [TaskSummary.parse(head(state)), state.task.deleted],
  phase({ task }) {
    if (task.status === "idle" || task.deleted) return "rest";
    return task.status === "queued" ? "waiting" : "active";
  },
  deadline: ({ stopBy, task }) => stopBy ?? task.pause?.until ?? null,
  work: ({ build, requestedBranch, runner }) => ({ work: { kind: "task", build, branch: requestedBranch }, runner }),
};
