import type { Activity, GoalChange, NewGoal } from "../../../protocol/activity.ts";
import type { Check } from "../../../protocol/checks.ts";
import type { NewDelivery, Pull, Pushed } from "../../../protocol/delivery.ts";
import type { DraftChange } from "../../../protocol/environment-spec.ts";
import type { Problem } from "../../../protocol/errors.ts";
import type { BuildOrder, Pin } from "../../../protocol/fleet.ts";
import type { Call } from "../../../protocol/inbox.ts";
import type { NewEntry } from "../../../protocol/journal.ts";
import type { Save } from "../../../protocol/layers.ts";
import type { TurnOrder } from "../../../protocol/link.ts";
import type { AppEffect } from "../../../protocol/mcp-apps.ts";
import type { Message } from "../../../protocol/messages.ts";
import type { Answer } from "../../../protocol/requests.ts";
import type { ReviewTarget } from "../../../protocol/review.ts";
import type { ModelChoice, SettingsChange } from "../../../protocol/settings.ts";
import type { Task, TaskChange } from "../../../protocol/tasks.ts";
import type { Person } from "../../../protocol/values.ts";
import type { Move, Placement } from "../../projects/placement.ts";
import type { Facts } from "../../work/machine.ts";
import type { AppState } from "./apps.ts";

export type TaskState = {
  task: Omit<
    Task,
    | "outcome"
    | "changed"
    | "attention"
    | "repository"
    | "workingDirectory"
    | "present"
    | "isPreparation"
    | "isUntrusted"
    | "checks"
    | "verdict"
    | "pull"
  >;
  /** In a preparation: the setup and checks that Codex wrote last. */
  proposal?: { turn: number; draft: Pick<DraftChange, "setup" | "checks"> };
  /** The newest run of the checks, and its turn. */
  receipts?: { turn: number; checks: Check[] };
  /** How many turns in a row Slipway has started because checks failed. */
  retriesUsed?: number;
  /** Why the work itself ended early, while only checks and reviews have followed it. */
  unfinished?: Problem;
  /** The repositories whose pull request was last seen at another commit than the delivered one. */
  movedPulls?: string[];
  /** The turn that gets what others pushed with conflict markers. */
  resolvingTurn?: number;
  /** Who answers for the newest turn that changed files. */
  askedBy?: Person;
  /** The delivery that is under way. */
  shipment?: Shipment | undefined;
  /** Where the newest turn worked, unless the task has moved since. */
  foundDirectory?: string | undefined;
  /** The people who started it, wrote to it or were asked for. It lands in their inboxes. */
  followers: string[];
  /** By person: the newest mention or assignment. */
  calls: Record<string, Call>;
  /** Who answers for the newest turn, and for those that the goal starts. */
  turnBy: Person;
  goalBy?: Person;
  /** Somebody else has steered that turn, answered its question or set its goal. */
  isJoint?: boolean;
  /** The team limits how many turns run at once, so each has to be admitted by its ledger first. */
  isLimited?: boolean | undefined;
  awaitsAdmission?: boolean | undefined;
  handovers: number;
  /** It is private again, and may have colleagues' words. */
  wasShared?: true;
  apps?: AppState;
  /** The newest call: its turn, and the one person who may join it. */
  call?: { turn: number; by: string };
  build: BuildOrder;
  /** The id of the newest version of a configuration that there was when it was created. Later ones do not reach it. */
  configuration?: number | undefined;
  /** What Codex listed when the build was made. */
  models: ModelChoice[];
  /** The runner that had it last, and whether the edge has all that this one has. */
  runner: string | null;
  isSaved?: boolean;
  /** Those before, which may still have a copy. */
  formerRunners?: string[];
  save?: Save;
  /** In a fork, while `save` is a copy of its parent's: the turn from which it goes on. */
  forkedAt?: number | undefined;
  takesEdits?: boolean;
  /** The branch that was asked for; null for the remote's default. */
  requestedBranch: string | null;
  pin?: Pin | undefined;
  /** It is a case's, and nobody has opened a turn of their own in it. */
  isOnTrial?: boolean | undefined;
  /** The automation that answers people elsewhere with what this task does. */
  watcher?: string | undefined;
  /** When the timeout of the newest turn is up. */
  timeoutAt?: number | undefined;
  hasTimedOut?: boolean;
  /** Whether Codex has the message that opened the newest turn. */
  delivered: boolean;
  /** The earlier turns whose messages it never got. */
  undelivered: number[];
  /** Turns that a crash ended before Codex had their prompts. Those go with the next prompt. */
  unheard: number[];
  /** Messages that Codex has had, and that no save of its thread has yet. */
  unsaved?: { id: string; entry: string }[];
  stopBy: number | null;
  /** Answers that Codex has not confirmed yet. */
  answers: Record<string, Answer>;
  endTerminals: string[];
  goalRevision: number;
  /** The goal stands still because a turn was cut short, not because a person paused it. */
  goalHeld: boolean;
  /** How many turns in a row have met a rate limit. */
  limitStreak: number;
};

/** `author` delivers what `askedBy` had Codex do. `link` leads to the task. */
export type Shipment = Omit<NewDelivery, "leaveOut" | "goal"> & {
  author: Person;
  askedBy: Person;
  address: string | null;
  id: string;
  link: string;
  /** A pull request that is open stays a draft, or ready, as people have left it. */
  keepsState?: boolean;
};

/** What a task hears of its delivery. */
export type DeliveryEvent =
  | ({ type: "pushed" } & Omit<Pushed, "problem">)
  | { type: "pullSeen"; repository: string; pull: Pull; head?: string }
  | { type: "deliveryEnded"; problem: Problem | null };

/** A change, with its move already worked out by the team. */
export type Amendment = Omit<TaskChange, keyof Move> & { placement?: Placement | undefined };

/** What a task hears from its team. */
export type TeamEvent =
  | { type: "placeDeleted"; place: string }
  /** Why a turn has to wait for others, or null once it may start. */
  | { type: "admission"; turn: number; reason: string | null }
  | { type: "limited"; isLimited: boolean }
  /** Tells a person something about the task, in it and in their inbox. */
  | { type: "warning"; person: Person; text: string }
  /** With a time, only if it has been idle since before that. */
  | { type: "remove"; idleBefore?: number | undefined };

/** Who gives a command, and an id for whatever it creates. */
export type Sender = Pick<Message, "author" | "id" | "options"> & { address?: string | null; isLimited?: boolean };

/** A workflow's turn. The task takes it only when it is idle. */
export type Delegation = Pick<Message, "prompt" | "attachments"> &
  Pick<Task, "ownChecks"> & { action: "prompt" | "open"; settings: SettingsChange };

export type AutomatedTurn = {
  prompt: string;
  automation: string;
  /** Where the automation works, and with which rights at most. */
  bounds: { environment: string; sandbox: Task["settings"]["permissions"]["sandbox"] };
  willPush: boolean;
  /** What an earlier run has left, such as after a failed check, is the automation's to deliver. */
  ownTree: string | null;
  /** The commit that has to be the last one pushed. */
  onlyAt: string | undefined;
};

export type TaskCommand = Sender &
  (
    | ({ type: "message"; mode: "queue" | "steer" } & Pick<
        Message,
        "prompt" | "attachments" | "references" | "mentions"
      >)
    | ({ type: "delegate" } & Delegation)
    | ({ type: "automate" } & AutomatedTurn)
    | { type: "editQueued"; message: string; prompt?: string; position?: number }
    | { type: "deleteQueued"; message: string }
    | { type: "sendQueued"; message: string }
    | { type: "pauseQueue"; paused: boolean }
    | { type: "stop" }
    | { type: "continue" }
    | { type: "compact" }
    | { type: "call" }
    | { type: "acceptPlan" }
    | { type: "check"; asPartOfLast?: boolean }
    | { type: "review"; target: ReviewTarget }
    | { type: "resolveConflicts" }
    | ({ type: "deliver" } & Pick<Shipment, "link" | "keepsState"> & NewDelivery)
    | ({ type: "setGoal" } & NewGoal)
    | ({ type: "changeGoal" } & GoalChange)
    | { type: "clearGoal" }
    | { type: "appEffect"; effect: AppEffect }
    | { type: "endTerminal"; terminal: string }
    | { type: "answer"; request: string; answer: Answer }
    | ({ type: "change" } & Amendment)
    | { type: "share"; shared: boolean }
    | { type: "takeOver" }
    | { type: "assign"; person: Person | null }
    | { type: "delete" }
  );

/** A decision in the making: a private copy of the state to change, and the entries to write. */
export type Draft = Facts & { state: TaskState; task: TaskState["task"]; entries: NewEntry[] };

export type Opening = Pick<TurnOrder, "action" | "message">;

export const NO_ACTIVITY: Activity = { steps: [], agents: [], terminals: [], context: null };

export const TURN_END_PREFIX = "end-";
export const turnEndId = (turn: number): string => `${TURN_END_PREFIX}${turn}`;
export const EDIT_PREFIX = "edit-";
export const openingId = (turn: number): string => `message-${turn}`;

/** Whether Codex got the message that opened a turn. */
export const wasDelivered = ({ task, delivered, undelivered }: TaskState, turn: number): boolean =>
  turn === task.turn.number ? delivered : !undelivered.includes(turn);

export function messageOf({ body, text }: NewEntry): Message | undefined {
  if (body.kind !== "message") return undefined;
  const { message: id, attachments, references, mentions, review, options, author, at } = body;
  return { id, prompt: text, attachments, references, mentions, review, options, author, at };
}

/** What opened a turn, from its first entry. */
export function openingOf(entry: NewEntry | undefined): Opening | undefined {
  if (entry?.body.kind !== "message" || entry.body.action === "steer") return undefined;
  const message = messageOf(entry);
  return message && { action: entry.body.action, message };
}
