import type { NewGoal } from "../../../protocol/activity.ts";
import type { Save } from "../../../protocol/layers.ts";
import type { Message } from "../../../protocol/messages.ts";
import { defaultSettings } from "../../../protocol/presets.ts";
import type { SettingsChange } from "../../../protocol/settings.ts";
import type { Turn } from "../../../protocol/tasks.ts";
import type { Person } from "../../../protocol/values.ts";
import type { Defaults } from "../../configuration/defaults.ts";
import { topRank } from "../../projects/placement.ts";
import type { Decision, Facts } from "../../work/machine.ts";
import { setGoal } from "./goals.ts";
import { call } from "./people.ts";
import { changeSettings } from "./settings.ts";
import { type Delegation, NO_ACTIVITY, openingId, type TaskState, wasDelivered } from "./state.ts";
import { messageEntry, newTurn, timeoutOf } from "./turns.ts";

const TITLE_CHARACTERS = 80;

type Origin = Pick<TaskState, "build" | "models" | "runner" | "requestedBranch" | "pin" | "configuration">;

type Location = Pick<TaskState["task"], "project" | "group" | "directory">;

export type TaskSeed = Origin & {
  id: string;
  environment: string;
  buildNumber: number;
  message: Message;
  settings: SettingsChange;
  goal: NewGoal | undefined;
  location: Location;
  shared?: boolean;
  isLimited?: boolean;
  watcher?: string | undefined;
  action?: Delegation["action"];
} & Partial<
    Pick<TaskState["task"], "title" | "origin" | "automation" | "caseRun" | "ownChecks" | "checkRetries" | "attempts">
  >;

type Particulars = Location &
  Pick<
    TaskState["task"],
    | "id"
    | "title"
    | "environment"
    | "build"
    | "shared"
    | "createdBy"
    | "settings"
    | "turn"
    | "caseRun"
    | "ownChecks"
    | "checkRetries"
    | "attempts"
    | "origin"
    | "automation"
  >;

function initialState(
  { build, models, runner, requestedBranch, pin, configuration }: Origin,
  particulars: Particulars,
  now: number,
): TaskState {
  const task: TaskState["task"] = {
    ...particulars,
    owner: particulars.createdBy,
    assignee: null,
    rank: topRank(now),
    terminals: [],
    scriptedModel: build.spec.scriptedModel,
    status: "queued",
    archived: false,
    pause: null,
    createdAt: now,
    updatedAt: now,
    branch: `slipway/${particulars.id}`,
    base: null,
    changes: null,
    tree: null,
    unpushed: [],
    review: null,
    reviewOf: null,
    delivery: null,
    conflicts: [],
    standing: null,
    waitingFor: null,
    awake: false,
    queue: [],
    queuePaused: false,
    requests: [],
    goal: null,
    planReady: false,
    activity: NO_ACTIVITY,
    forkedFrom: null,
    deleted: false,
  };
  const blank = {
    delivered: false,
    undelivered: [],
    unheard: [],
    stopBy: null,
    answers: {},
    endTerminals: [],
    goalRevision: 0,
    goalHeld: false,
    limitStreak: 0,
    calls: {},
    handovers: 0,
  };
  return {
    task,
    // A run of cases is read as one table, so its tasks land in nobody's inbox.
    followers: task.caseRun ? [] : [task.owner.id],
    turnBy: task.owner,
    build,
    models,
    runner,
    requestedBranch,
    pin,
    configuration,
    ...blank,
  };
}

export function createTask(seed: TaskSeed & { defaults?: Defaults }, facts: Facts): Decision<TaskState> {
  const { id, environment, message, shared = false, isLimited, ownChecks = [], checkRetries = 0, attempts = [] } = seed;
  const settings = changeSettings(seed.defaults?.settings ?? defaultSettings, seed.settings, seed.models);
  const turn = newTurn(1, settings, facts.now);
  const particulars = {
    ...seed.location,
    id,
    title:
      (attempts.length > 0 ? `Attempt ${attempts.indexOf(id) + 1}: ` : "") + (seed.title ?? titleOf(message.prompt)),
    origin: seed.origin,
    automation: seed.automation,
    ...(seed.action === "open" && { isOnlyOpened: true }),
    caseRun: seed.caseRun,
    ownChecks,
    checkRetries,
    attempts,
    environment,
    build: seed.buildNumber,
    shared,
    createdBy: message.author,
    settings,
    turn,
  };
  const state = {
    ...initialState({ ...seed, configuration: seed.defaults?.configuration }, particulars, facts.now),
    isLimited,
    awaitsAdmission: isLimited,
    watcher: seed.watcher,
    isOnTrial: seed.caseRun === undefined ? undefined : true,
    timeoutAt: timeoutOf(message, facts.now),
  };
  const entries = [messageEntry(openingId(1), 1, seed.action ?? (message.review ? "review" : "prompt"), message)];
  const draft = { ...facts, state, task: state.task, entries };
  if (seed.goal) setGoal(draft, message, seed.goal);
  for (const person of message.mentions ?? []) call(draft, person, "mentioned", message.author);
  return { state, entries };
}

/** An idle task as `parent` was at the end of `turn`, without its queue or goal. */
export function forkTask(
  parent: TaskState,
  save: Save,
  turn: Turn,
  id: string,
  createdBy: Person,
  now: number,
): TaskState {
  const { environment, build, base, title, project, group, directory, shared, ownChecks, checkRetries } = parent.task;
  const state = initialState(
    parent,
    {
      id,
      title: titleOf(`Fork of ${title}`),
      environment,
      build,
      project,
      group,
      directory,
      shared,
      ownChecks,
      checkRetries,
      attempts: [],
      createdBy,
      settings: { ...turn.settings, memory: parent.task.settings.memory },
      turn,
    },
    now,
  );
  const forkedFrom = { task: parent.task.id, turn: turn.number };

  const [undelivered = [], unheard = []] = [parent.undelivered, parent.unheard].map((turns) =>
    turns.filter((number) => number < turn.number),
  );
  const planReady = turn.status === "completed" && turn.settings.plan;
  return {
    ...state,
    isSaved: true,
    save: { ...save, epoch: 0, turn: turn.number },
    forkedAt: turn.number,
    delivered: wasDelivered(parent, turn.number),
    undelivered,
    unheard,
    ...(turn.checks.length > 0 && { receipts: { turn: turn.number, checks: turn.checks } }),
    task: { ...state.task, status: "idle", base, changes: turn.total, tree: turn.tree, forkedFrom, planReady },
  };
}

/** Gives a fork of the newest turn its parent's files as they are now, with the edits that followed the turn. */
function withEdits({ task: { changes, tree, unpushed }, receipts }: TaskState, fork: TaskState): TaskState {
  const own = { changes, tree, unpushed, checkRetries: 0, planReady: false };
  return { ...fork, receipts, takesEdits: true, task: { ...fork.task, ...own } };
}

/** Makes a fork of the newest turn a read-only copy of its parent as that is now. */
export function asReviewOf(parent: TaskState, fork: TaskState): TaskState {
  const { id: reviewOf, title, settings } = parent.task;
  const state = withEdits(parent, fork);
  const own = { reviewOf, title: titleOf(`Review of ${title}`), settings: { ...settings, plan: false } };
  return { ...state, task: { ...state.task, ...own } };
}

/** Makes a fork of the newest turn the task of a workflow that goes on from its parent's files. */
export function asSuccessorOf(
  parent: TaskState,
  fork: TaskState,
  own: Pick<TaskState["task"], "title" | "origin" | "shared">,
): TaskState {
  const state = withEdits(parent, fork);
  return { ...state, task: { ...state.task, ...own } };
}

export function titleOf(prompt: string): string {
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
