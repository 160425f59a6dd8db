import { z } from "zod";
import { Changes } from "./changes.ts";
import { Base, EnvironmentName } from "./environments.ts";
import { limits } from "./limits.ts";
import { Branch, Count, Id, Person, ProblemSchema, Time } from "./values.ts";

export const Prompt = z
  .string()
  .max(limits.promptCharacters, `is longer than ${limits.promptCharacters} characters`)
  .refine((text) => text.trim() !== "", "is empty");

export const NewTask = z.strictObject({
  environment: EnvironmentName,
  prompt: Prompt,
  branch: Branch.optional().describe("The branch to start from. The default is the remote's own."),
});
export type NewTask = z.infer<typeof NewTask>;

export const TaskStatus = z.enum(["queued", "starting", "running", "waiting", "stopping", "idle"]);
export type TaskStatus = z.infer<typeof TaskStatus>;

export const TurnStatus = z.enum(["running", "completed", "failed", "interrupted"]);
export type TurnStatus = z.infer<typeof TurnStatus>;

export const Usage = z.object({
  inputTokens: Count,
  cachedInputTokens: Count,
  outputTokens: Count,
  reasoningOutputTokens: Count,
});
export type Usage = z.infer<typeof Usage>;

export const Check = z.object({
  command: z.string(),
  status: z.enum(["running", "passed", "failed", "skipped", "stale"]),
  exitCode: z.number().int().nullable(),
  durationMs: Count.nullable(),
});
export type Check = z.infer<typeof Check>;

export const Turn = z.object({
  number: Count.describe("From 1."),
  status: TurnStatus,
  problem: ProblemSchema.nullable().describe("Why the turn failed or was interrupted."),
  changes: Changes.nullable().describe("Null when no file changed."),
  checks: z.array(Check),
  usage: Usage.nullable(),
  startedAt: Time,
  endedAt: Time.nullable(),
});
export type Turn = z.infer<typeof Turn>;

/** A row of the task list. */
export const TaskSummary = z.object({
  id: Id,
  title: z.string(),
  environment: EnvironmentName,
  scriptedModel: z.boolean(),
  status: TaskStatus,
  outcome: TurnStatus.describe("The status of the newest turn."),
  changed: Changes.pick({ files: true, additions: true, deletions: true }).nullable(),
  createdBy: Person,
  createdAt: Time,
  updatedAt: Time,
});
export type TaskSummary = z.infer<typeof TaskSummary>;

export const Task = TaskSummary.extend({
  build: Count.describe("The number of the build that the task started from."),
  branch: z.string().describe("The task's own branch."),
  base: Base.nullable().describe("Null until the workspace exists."),
  turn: Turn.describe("The newest turn."),
  changes: Changes.nullable().describe("The whole task against its merge base; null when no file differs."),
  waitingFor: z.string().nullable().describe("While queued: what is missing, as a sentence."),
});
export type Task = z.infer<typeof Task>;

export const TaskDetail = Task.extend({ turns: z.array(Turn) });
export type TaskDetail = z.infer<typeof TaskDetail>;

export const TaskPage = z.object({
  tasks: z.array(TaskSummary).describe("Most recently active first."),
  next: z.string().nullable().describe("The cursor of the next page."),
});
export type TaskPage = z.infer<typeof TaskPage>;

/** What a team's socket sends: the first page of tasks, then each change. */
export type TeamMessage =
  | ({ type: "snapshot" } & TaskPage)
  | { type: "task"; task: TaskSummary }
  /** An environment, a build, a standby or a runner changed: read them again. */
  | { type: "environments" };
