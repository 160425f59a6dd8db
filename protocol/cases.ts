import { z } from "zod";
import { Command } from "./environment-spec.ts";
import { EnvironmentName } from "./environments.ts";
import { limits } from "./limits.ts";
import { Attachment, Prompt, References } from "./messages.ts";
import { WorkingDirectory } from "./projects.ts";
import { TaskSettings } from "./settings.ts";
import { SkillSet } from "./turn-options.ts";
import { Branch, Commit, Count, Id, Person, ProblemSchema, Time, Title } from "./values.ts";

const Checks = z
  .array(Command)
  .min(1, "is empty, and a case needs a check to judge it")
  .max(limits.checks)
  .describe("They alone judge it. The environment's own checks take no part in a run.");

export const CaseChange = z
  .strictObject({
    name: Title,
    prompt: Prompt,
    checks: Checks,
    branch: Branch,
    commit: Commit,
    directory: WorkingDirectory,
  })
  .partial();
export type CaseChange = z.infer<typeof CaseChange>;

export const NewCase = z.strictObject({
  name: Title.optional().describe("The default is the task's title."),
  prompt: Prompt.optional().describe("The default is the task's first."),
  checks: Checks.optional().describe("The default is the task's: those of its build, and its own."),
  sharesPrompt: z
    .boolean()
    .optional()
    .describe("Required for a private task: its owner agrees that the prompt and its attachments become the team's."),
});
export type NewCase = z.infer<typeof NewCase>;

export const CaseSummary = z.object({
  id: Id,
  environment: EnvironmentName,
  name: z.string(),
  branch: Branch.nullable().describe("Null, as the commit is, in an environment without a repository."),
  commit: Commit.nullable(),
  directory: z.string(),
  checks: Checks,
  attachments: z.array(Attachment),
  task: Id.describe("The one that it was saved from, which may be private or gone."),
  savedBy: Person,
  createdAt: Time,
});
export type CaseSummary = z.infer<typeof CaseSummary>;

export const Case = CaseSummary.extend({ prompt: z.string(), references: References });
export type Case = z.infer<typeof Case>;

export const NewCaseRun = z.strictObject({
  build: z.int().positive().optional().describe("Its number. The default is the published one."),
  model: TaskSettings.shape.model.default(null),
  effort: TaskSettings.shape.effort.default(null),
  skills: SkillSet.nullable().default(null).describe("The names of the skills that stay on. Null leaves all on."),
});
export type NewCaseRun = z.infer<typeof NewCaseRun>;

/** What the cases are run against. */
const Conditions = z.object({ ...NewCaseRun.shape, build: Count });
export type Conditions = z.infer<typeof Conditions>;

export const Change = z
  .enum(["regressed", "fixed", "same", "new"])
  .describe("`new`: the last run has no verdict on the case as it is now.");
export type Change = z.infer<typeof Change>;

export const CaseTry = z.object({
  status: z.enum(["waiting", "running", "passed", "failed", "cancelled"]),
  task: Id.nullable(),
  durationMs: Count.nullable().describe("From the task's start to the end of its checks."),
  tokens: Count.nullable(),
});
export type CaseTry = z.infer<typeof CaseTry>;

export const CaseResult = CaseTry.extend({
  case: Id,
  name: z.string(),
  problem: ProblemSchema.nullable().describe("Why it did not pass."),
  warnings: z.array(z.string()).describe("The task's first, such as of a skill that its workspace lacks."),
  before: CaseTry.nullable().describe("The same case in the last run."),
  change: Change.nullable().describe("Null unless it has passed or failed."),
});
export type CaseResult = z.infer<typeof CaseResult>;

export const CaseRunSummary = Conditions.extend({
  number: Count,
  status: z.enum(["waiting", "running", "passed", "failed", "cancelled"]),
  startedBy: Person.describe("Whose rights and budget its tasks use."),
  publication: z
    .enum(["waiting", "published", "withheld"])
    .nullable()
    .describe("Set if publishing its build waits, or waited, for it."),
  problem: ProblemSchema.nullable().describe("Why it was cancelled, or why its build was not published."),
  against: Conditions.extend({ number: Count }).nullable().describe("The last run before it that was not cancelled."),
  counts: z.object({
    cases: Count,
    passed: Count,
    failed: Count,
    regressed: Count,
    fixed: Count,
    same: Count,
    new: Count,
  }),
  createdAt: Time,
  endedAt: Time.nullable(),
});
export type CaseRunSummary = z.infer<typeof CaseRunSummary>;

export const CaseRun = CaseRunSummary.extend({
  results: z.array(CaseResult).describe("Regressions first, then other failures, then fixes, then the rest."),
});
export type CaseRun = z.infer<typeof CaseRun>;
