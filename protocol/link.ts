import { z } from "zod";
import { Activity, Goal } from "./activity.ts";
import { BuildReport } from "./build-report.ts";
import { Changes, Edit, Unpushed } from "./changes.ts";
import { Check } from "./checks.ts";
import { ConflictingFiles, Standing } from "./delivery.ts";
import { DraftChange } from "./environment-spec.ts";
import { Base } from "./environments.ts";
import { Append, NewEntry } from "./journal.ts";
import { Save, Snapshot } from "./layers.ts";
import { AppShown } from "./mcp-apps.ts";
import type { Message } from "./messages.ts";
import { ModelAccess } from "./models.ts";
import { NetworkLog } from "./network.ts";
import { type Answer, Request } from "./requests.ts";
import { Findings } from "./review.ts";
import { ModelChoice, type TaskSettings } from "./settings.ts";
import { TurnStatus, Usage } from "./tasks.ts";
import { Terminal } from "./terminals.ts";
import { Allowance, Payer, Use } from "./usage.ts";
import { Commit, Count, Id, ProblemSchema, Time } from "./values.ts";
import type { Provisions } from "./vault.ts";

// The socket between a runner and one task or build that it holds. Its binary frames are in channel-link.ts.

/** A task's files as they are now: their checkpoint, and how the whole task differs from its merge base. */
export const TaskFiles = z.object({ tree: Commit, task: Changes.nullable(), unpushed: Unpushed });
export type TaskFiles = z.infer<typeof TaskFiles>;

export const TurnResult = z.object({
  status: TurnStatus.exclude(["running"]),
  problem: ProblemSchema.nullable(),
  usage: Usage.nullable(),
  checks: z.array(Check),
  /** With a `rate_limited` problem: when the provider says that the limit lifts, if it says. */
  retryAt: Time.optional(),
  /** Null when no checkpoint could be compared. */
  changes: TaskFiles.extend({ turn: Changes.nullable() }).nullable(),
  /** After a review. */
  findings: Findings.optional(),
});
export type TurnResult = z.infer<typeof TurnResult>;

export const Report = z.discriminatedUnion("type", [
  z.object({ type: z.literal("put"), entry: NewEntry }),
  Append,
  AppShown,
  z.object({ type: z.literal("turnStarted"), turn: Count, base: Base, directory: z.string().optional() }),
  /** Codex has put this message into its thread. */
  z.object({ type: z.literal("delivered"), turn: Count, message: Id }),
  z.object({ type: z.literal("asked"), turn: Count, request: Request }),
  /** Codex no longer waits for this request, answered or not. */
  z.object({ type: z.literal("settled"), request: Id }),
  z.object({ type: z.literal("activity"), activity: Activity.partial() }),
  z.object({ type: z.literal("terminals"), terminals: z.array(Terminal) }),
  /** Outside a turn's own work. Without an edit, only commits have changed. */
  z.object({ type: z.literal("filesChanged"), files: TaskFiles, edit: Edit.optional() }),
  /** What others have pushed to the task's branch is in its files, unless that conflicts. */
  z.object({ type: z.literal("broughtIn"), conflicts: ConflictingFiles }),
  z.object({ type: z.literal("looked"), standing: Standing }),
  /** Without a revision, only the usage counts. */
  z.object({ type: z.literal("goalProgress"), revision: Count.nullable(), goal: Goal }),
  /** The edge has all parts of this save, which replaces the one before. `heard` are its thread's newest messages. */
  z.object({ type: z.literal("saved"), save: Save, heard: z.array(Id).max(100) }),
  /** The gateway has metered one model request. */
  z.object({ type: z.literal("used"), turn: Count, use: Use }),
  /** What the proxy has seen since the last such report. */
  z.object({ type: z.literal("traffic"), hosts: NetworkLog }),
  /** Codex has written how to set the environment up. */
  z.object({ type: z.literal("proposed"), turn: Count, draft: DraftChange.pick({ setup: true, checks: true }) }),
  z.object({ type: z.literal("turnEnded"), turn: Count, result: TurnResult }),
  z.object({
    type: z.literal("buildEnded"),
    base: Base.nullable(),
    snapshot: Snapshot.nullable(),
    models: z.array(ModelChoice).max(100),
    problem: ProblemSchema.nullable(),
    report: BuildReport.optional(),
    /** It has failed, and its files are still there. */
    hasTerminal: z.boolean().optional(),
  }),
]);
export type Report = z.infer<typeof Report>;

/** A report that changes the task or build itself, not only its journal. */
export type Milestone = Exclude<Report, { type: "put" | "append" | "used" | "traffic" }>;

export const LinkFrame = z.discriminatedUnion("type", [
  /** Numbered from 1 within a lease, and sent again until the edge has stored it. */
  z.object({ type: z.literal("reports"), number: Count, reports: z.array(Report) }),
  /** The runner has nothing to do and nothing that the edge lacks, and offers the lease back. */
  z.object({ type: z.literal("idle") }),
  /** The runner is draining, so the next turn should wait for another lease. It holds until the socket ends. */
  z.object({ type: z.literal("leaving"), isLeaving: z.boolean() }),
]);
export type LinkFrame = z.infer<typeof LinkFrame>;

/** A turn's way to its model, who answers for it, and how much it may use. It can change while the turn runs. */
export const Funding = z.object({ model: ModelAccess, payer: Payer, allowance: Allowance });
export type Funding = z.infer<typeof Funding>;

export type TurnOrder = Funding & {
  number: number;
  /** `open` makes the workspace, for a planner to read, and asks Codex nothing. */
  action: "prompt" | "goal" | "compact" | "review" | "check" | "open" | "call";
  message: Message;
  /** Earlier messages that may be missing from the thread. */
  unheard: Message[];
  /** What MCP Apps want the model to know. It is nobody's word, so it goes in apart from the prompt. */
  appContext: string[];
  /** With the defaults filled in. Plans and reviews are read-only. */
  settings: TaskSettings & { model: string; takesAudio: boolean; isReadOnly: boolean };
  /** From the repository. */
  directory: string;
  /** The environment's and the task's own. `checkedTree` is the checkpoint that they last ran on. */
  checks: string[];
  checkedTree: string | undefined;
  /** The task's own. Once it is pushed, what others add there is brought in first: with `markers`, conflicts too. */
  branch: { name: string; bringIn: "cleanly" | "markers" | undefined };
  stop: boolean;
  steers: Message[];
  /** By request id. */
  answers: Record<string, Answer>;
  goal: Goal | null;
  /** Grows whenever a person changes the goal, so that older progress cannot undo the change. */
  goalRevision: number;
  /** The settings have changed or the runner is leaving, so the goal should go on in another turn. */
  isLastRound: boolean;
};

/** What should be running now. The edge repeats it on every change and connection; the runner makes it so. */
export type Orders = {
  turn: TurnOrder | null;
  provisions: Provisions;
  endTerminals: string[];
  /** People's terminals, whose starters have lost their access. */
  closeTerminals?: string[];
  isArchived?: boolean;
  /** The build has been cancelled, or given up. */
  isOver?: boolean;
  /** How often the task has been shared or taken over. Each time, what ran in it before has to end. */
  handovers?: number;
  /** The turn of the newest call, once that has ended. Its caller may be waiting for one that never came here. */
  endedCall?: number | undefined;
};

export type LinkMessage =
  { type: "stored"; through: number } | { type: "orders"; orders: Orders } | { type: "released"; isHandedBack?: true };
