import { z } from "zod";
import { Activity, Goal, NewGoal } from "./activity.ts";
import { Changes, Edit, Unpushed } from "./changes.ts";
import { Check, Verdict } from "./checks.ts";
import { ConflictingFiles, Delivery, Pull, Standing } from "./delivery.ts";
import { Command } from "./environment-spec.ts";
import { Base, EnvironmentName } from "./environments.ts";
import { limits } from "./limits.ts";
import { TaskApp } from "./mcp-apps.ts";
import { AttachmentIds, MentionIds, Prompt, QueuedMessage, References } from "./messages.ts";
import { After, WorkingDirectory } from "./projects.ts";
import { Request } from "./requests.ts";
import { Findings, ReviewTarget } from "./review.ts";
import { SettingsChange, TaskSettings } from "./settings.ts";
import { Terminal } from "./terminals.ts";
import { TurnOptions } from "./turn-options.ts";
import { Branch, Commit, Count, Id, Person, ProblemSchema, Time, Title } from "./values.ts";

const OwnChecks = z.array(Command).max(limits.checks).describe("Commands that run after the environment's checks.");
const CheckRetries = Count.max(limits.checkRetries).describe(
  "How many times in a row the log of a failed check goes back to the agent.",
);

export const NewTask = z.strictObject({
  environment: EnvironmentName.optional().describe("Required unless the project has one."),
  project: Id.optional(),
  group: Id.optional().describe("For a task outside any project."),
  directory: WorkingDirectory.optional().describe("The default is the project's first, or else the repository."),
  prompt: Prompt.optional().describe("Required unless the task begins with a review."),
  review: ReviewTarget.optional().describe("The first turn reviews this, in place of working on a prompt."),
  options: TurnOptions.optional(),
  attachments: AttachmentIds,
  references: References,
  shared: z
    .boolean()
    .optional()
    .describe("Whether the team sees it. By default a person's is private, and a service account's is shared."),
  mentions: MentionIds,
  settings: SettingsChange.default({}),
  goal: NewGoal.optional().describe("Codex goes on after the prompt until this is met."),
  branch: Branch.optional().describe("The branch to start from. The default is the remote's own."),
  commit: Commit.optional().describe("A commit of that branch to start from, in place of its tip."),
  ownChecks: OwnChecks.optional(),
  checkRetries: CheckRetries.optional(),
  attempts: z
    .array(TaskSettings.pick({ model: true, effort: true }).partial())
    .min(2)
    .max(limits.attempts)
    .optional()
    .describe("Starts one task for each, with these over its settings. The answer is the first."),
});
export type NewTask = z.infer<typeof NewTask>;

export const TaskChange = z.strictObject({
  title: Title.optional(),
  project: Id.nullable()
    .optional()
    .describe("Only an idle task can change its project. It takes that one's first directory, and leaves its group."),
  group: Id.nullable().optional().describe("A task that joins a group leaves its project."),
  after: After.optional(),
  directory: WorkingDirectory.optional().describe("Only an idle task's can be changed."),
  archived: z.boolean().optional().describe("Only an idle task can be archived."),
  settings: SettingsChange.optional().describe("They hold from the next turn on."),
  ownChecks: OwnChecks.optional(),
  checkRetries: CheckRetries.optional(),
});
export type TaskChange = z.infer<typeof TaskChange>;

export const TaskStatus = z.enum(["queued", "starting", "running", "waiting", "stopping", "idle"]);
export type TaskStatus = z.infer<typeof TaskStatus>;

export const TurnStatus = z.enum(["running", "completed", "failed", "interrupted"]);
export type TurnStatus = z.infer<typeof TurnStatus>;

export const Usage = z.object({
  inputTokens: Count,
  cachedInputTokens: Count,
  cacheWriteTokens: Count.optional().describe("Input that the provider wrote to its cache."),
  outputTokens: Count,
  reasoningOutputTokens: Count,
});
export type Usage = z.infer<typeof Usage>;

export const Turn = z.object({
  number: Count.describe("From 1."),
  status: TurnStatus,
  problem: ProblemSchema.nullable().describe("Why the turn failed or was interrupted."),
  changes: Changes.nullable().describe("Null when no file changed."),
  total: Changes.nullable().describe("The whole task's changes as of this turn's end."),
  tree: Commit.nullable().describe("The task's checkpoint at that point."),
  settings: TaskSettings.describe("What the turn runs under."),
  checks: z.array(Check),
  findings: Findings.optional().describe("Of a review."),
  usage: Usage.nullable(),
  startedAt: Time,
  endedAt: Time.nullable(),
});
export type Turn = z.infer<typeof Turn>;

/** Why a task needs a person. A turn that a person stopped, or that goes on by itself, needs nobody. */
export const Attention = z.object({
  kind: z.enum(["answer", "failed", "review"]).describe("`failed` includes a crash, and a check that failed."),
  since: Time.describe("Grows with each new cause."),
  request: Id.nullable().describe("With `answer`: the newest request."),
  detail: z.string().nullable().describe("That request's title, the problem or the failed check, shortened."),
});
export type Attention = z.infer<typeof Attention>;

/** A row of the task list. */
export const TaskSummary = z.object({
  id: Id,
  title: z.string(),
  isChat: z.boolean().optional().describe("The row is a chat with the coordinator, and has routes of its own."),
  environment: z.string().describe("Empty for a chat."),
  environments: z
    .array(EnvironmentName)
    .optional()
    .describe("Those that a chat tells of. It is closed to whoever one of them is closed to."),
  automation: z.object({ id: Id, name: z.string() }).optional().describe("The automation that started it."),
  scriptedModel: z.boolean(),
  caseRun: Count.optional().describe("The run of its environment's cases that started it."),
  status: TaskStatus,
  outcome: TurnStatus.describe("The status of the newest turn."),
  isOnlyOpened: z
    .boolean()
    .optional()
    .describe("That turn only makes its workspace, for a workflow's planner to read."),
  changed: Changes.pick({ files: true, additions: true, deletions: true }).nullable(),
  verdict: Verdict,
  pull: Pull.nullable().describe("Its first pull request, as last seen."),
  archived: z.boolean(),
  project: Id.nullable(),
  group: Id.nullable(),
  rank: z.string().describe("In a project or group, tasks stand by this, the highest first, compared by code unit."),
  attention: Attention.nullable(),
  pause: z
    .object({ problem: ProblemSchema, until: Time })
    .nullable()
    .describe("A rate or usage limit. The task goes on by itself at `until`, unless it is stopped."),
  shared: z.boolean().describe("Otherwise only its owner sees it."),
  owner: Person.describe("Who started it, or took it over."),
  assignee: Person.nullable(),
  createdBy: Person,
  createdAt: Time,
  updatedAt: Time,
});
export type TaskSummary = z.infer<typeof TaskSummary>;

export const Task = TaskSummary.extend({
  build: Count.describe("The number of the build that the task started from."),
  isPreparation: z.boolean().optional().describe("In this one, Codex prepares the environment."),
  origin: z.object({ chat: Id, workflow: Count }).optional().describe("The workflow that started it."),
  isUntrusted: z.boolean().optional().describe("It has code from a fork, and so neither secrets nor a network."),
  branch: z.string().describe("The task's own branch."),
  base: Base.nullable().describe("Null until the workspace exists."),
  repository: z.string().describe("Where the first repository is in the sandbox."),
  directory: z.string().describe("Where turns work, from the repository, if the workspace has that directory."),
  workingDirectory: z.string().describe("That as an absolute path; the repository if the newest turn did not find it."),
  terminals: z.array(Terminal).describe("Those that people have opened. They end when the task goes to sleep."),
  turn: Turn.describe("The newest turn."),
  changes: Changes.nullable().describe("The whole task against its merge base; null when no file differs."),
  tree: Commit.nullable().describe("Its newest checkpoint. Null until the files or the commits have changed."),
  unpushed: Unpushed,
  checks: z.array(Check).describe("The newest receipt of each check, as it bears on that checkpoint."),
  ownChecks: OwnChecks,
  checkRetries: CheckRetries,
  review: z.object({ turn: Count, tree: Commit.nullable(), findings: Findings }).nullable().describe("The newest."),
  reviewOf: Id.nullable().describe("Set in a read-only task that reviews another."),
  attempts: z.array(Id).describe("All attempts at its prompt, itself too. Empty for a task that stands alone."),
  delivery: Delivery.nullable(),
  conflicts: ConflictingFiles.describe("Where what others pushed to its branch conflicts with its files."),
  standing: Standing.nullable(),
  waitingFor: z.string().nullable().describe("While queued: what is missing, as a sentence."),
  awake: z.boolean().describe("Whether a runner holds it. A task that sleeps has no process."),
  settings: TaskSettings.describe("For the next turn."),
  queue: z.array(QueuedMessage),
  queuePaused: z.boolean().describe("After a Stop or a failure, the queue waits for a person."),
  requests: z.array(Request).describe("What Codex is waiting to be told, oldest first."),
  goal: Goal.nullable(),
  planReady: z.boolean().describe("A turn in plan mode has completed, and its plan can be accepted."),
  activity: Activity,
  apps: z.array(TaskApp).optional().describe("The MCP Apps that its tools have shown."),
  forkedFrom: z.object({ task: Id, turn: Count }).nullable(),
  present: z.array(Person).describe("Who is following it now."),
  deleted: z.boolean().describe("True only in the last head that a socket sends."),
});
export type Task = z.infer<typeof Task>;

export const TaskWithTurns = Task.extend({ turns: z.array(Turn), edits: z.array(Edit) });
export type TaskWithTurns = z.infer<typeof TaskWithTurns>;

export const TaskDetail = TaskWithTurns.extend({
  newerBuild: Count.nullable().describe("The published version, if it is newer than the task's."),
});
export type TaskDetail = z.infer<typeof TaskDetail>;

export const Attempt = Task.pick({
  id: true,
  title: true,
  status: true,
  outcome: true,
  archived: true,
  changes: true,
  checks: true,
  verdict: true,
}).extend({
  model: z.string(),
  effort: z.string().nullable(),
  durationMs: Count.describe("Of all its turns."),
  tokens: Count,
  dollars: z.number().nullable().describe("Null if its model has no price."),
});
export type Attempt = z.infer<typeof Attempt>;

export const TaskFilter = z.object({
  kind: z.enum(["task", "chat", "any"]).default("task"),
  archived: z.enum(["true", "false", "any"]).default("false"),
  in: Id.optional().describe('A project or a group, or "none" for the tasks in neither.'),
  order: z.enum(["activity", "rank"]).default("activity"),
  environment: EnvironmentName.optional(),
  state: z.enum(["active", "waiting", "completed", "failed", "interrupted"]).optional(),
  person: Id.optional().describe("Only tasks that this person owns or is assigned."),
  title: z.string().max(200).optional().describe("A piece of the title."),
  since: z.coerce.number<number>().int().optional().describe("Only tasks that were active at or after this time."),
});
export type TaskFilter = z.infer<typeof TaskFilter>;

export const TaskPage = z.object({
  tasks: z.array(TaskSummary).describe("The most recently active first, or the highest rank."),
  next: z.string().nullable().describe("The cursor of the next page."),
});
export type TaskPage = z.infer<typeof TaskPage>;
