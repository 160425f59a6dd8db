import { z } from "zod";
import { dueTimes } from "./cron.ts";
import { Link, Pull } from "./delivery.ts";
import { EnvironmentName } from "./environments.ts";
import { limits } from "./limits.ts";
import { Permissions, TaskSettings } from "./settings.ts";
import { Branch, Count, Id, Person, ProblemSchema, Time, Title, textWithoutNul } from "./values.ts";

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

function isEverDue(cron: string): boolean {
  try {
    return /^(\S+(\s+\S+){4}|@\w+)$/.test(cron) && dueTimes(cron, Date.now(), 1).length > 0;
  } catch {
    return false;
  }
}

export const Trigger = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("schedule"),
    cron: z
      .string()
      .trim()
      .max(200)
      .refine(isEverDue, 'must be five cron fields that are due some day, such as "0 9 * * 1-5"'),
    timeZone: z.string().trim().max(100).refine(isTimeZone, "must be a time zone, such as Europe/Berlin"),
  }),
  z.strictObject({ kind: z.literal("webhook") }),
  z
    .strictObject({
      kind: z.literal("forge"),
      reviewsOnOpening: z.boolean().default(false).describe("Members' pull requests are reviewed unasked."),
      followUps: z
        .int()
        .min(0)
        .max(limits.followUps)
        .default(0)
        .describe("For each pull request of Slipway's own: how often failed CI or a member's review starts a run."),
    })
    .describe("Mentions of @slipway in the environment's first repository."),
  z
    .strictObject({
      kind: z.literal("linear"),
      team: z
        .string()
        .trim()
        .toUpperCase()
        .regex(/^[A-Z0-9]{1,10}$/, "must be the key of a team in Linear, such as ENG")
        .nullable()
        .default(null)
        .describe("The key of a team in Linear. Null is every team that has no automation of its own."),
    })
    .describe("Issues in which the team's Linear app is mentioned, or that are delegated to it."),
]);
export type Trigger = z.infer<typeof Trigger>;

/** People say what its runs are to do, and get answers where they asked. */
export const isAsked = (kind: Trigger["kind"]): boolean => kind === "forge" || kind === "linear";

export const hasSecret = (kind: Trigger["kind"]): boolean => kind === "webhook" || kind === "forge";

export const AutomationSpec = z.strictObject({
  name: Title,
  trigger: Trigger,
  environment: EnvironmentName,
  prompt: textWithoutNul(limits.automationPromptCharacters)
    .trim()
    .describe("For a forge or Linear it may be empty, and goes before what people ask."),
  branch: Branch.nullable().describe("The branch to start from. Null is the remote's default."),
  sandbox: Permissions.shape.sandbox,
  model: TaskSettings.shape.model,
  effort: TaskSettings.shape.effort,
  timeoutSeconds: z.int().min(1).max(limits.timeoutSeconds).describe("For each run."),
  runsPerDay: z.int().min(1).max(limits.runsPerDay).describe("In any 24 hours. Further ones wait."),
  delivers: z
    .enum(["nothing", "branch", "draft", "ready"])
    .describe("What a run makes of its changes, unless a check fails: a pushed branch, or a pull request too."),
});
export type AutomationSpec = z.infer<typeof AutomationSpec>;

const { shape } = AutomationSpec;

export const NewAutomation = AutomationSpec.extend({
  prompt: shape.prompt.default(""),
  branch: shape.branch.default(null),
  sandbox: shape.sandbox.default("danger-full-access"),
  model: shape.model.default(null),
  effort: shape.effort.default(null),
  timeoutSeconds: shape.timeoutSeconds.default(3600),
  runsPerDay: shape.runsPerDay.default(50),
  delivers: shape.delivers.default("nothing"),
});

export const AutomationChange = AutomationSpec.extend({ paused: z.boolean() }).partial();

export const Run = z.object({
  id: Id,
  cause: z.enum(["schedule", "webhook", "person", "review", "request", "followUp"]),
  status: z
    .enum(["waiting", "running", "succeeded", "failed", "skipped", "cancelled", "refused"])
    .describe("`skipped`: it was due while the one before had not ended, or is about a commit that has been replaced."),
  source: z
    .object({ title: z.string(), url: Link, by: z.string().nullable() })
    .nullable()
    .describe("The issue or pull request, and whose account asked."),
  task: Id.nullable(),
  problem: ProblemSchema.nullable(),
  pull: Pull.nullable(),
  createdAt: Time,
  startedAt: Time.nullable(),
  endedAt: Time.nullable(),
});
export type Run = z.infer<typeof Run>;

export const Automation = AutomationSpec.extend({
  id: Id,
  owner: Person.describe("Whose rights and budget its runs use: the last to resume it or to change what it does."),
  pause: z.object({ at: Time, problem: ProblemSchema.nullable().describe("Set if it paused itself.") }).nullable(),
  nextRuns: z.array(Time).describe("Of a schedule that is not paused."),
  url: z.string().nullable().describe("Where a webhook's sender posts, or a forge that is connected with a token."),
  repository: z.string().nullable().describe("The one whose mentions it answers."),
  lastRun: Run.nullable().describe("The newest that has started."),
  waiting: Count,
  waitsUntil: Time.nullable().describe("Set while the daily limit holds runs back."),
  createdAt: Time,
});
export type Automation = z.infer<typeof Automation>;

export const AutomationWithSecret = Automation.extend({
  secret: z.string().nullable().describe("What a webhook's sender signs with. It is shown once."),
});
