import { z } from "zod";
import { FilePath } from "./files.ts";
import { limits } from "./limits.ts";
import { Commit, Count, Person, ProblemSchema, Time, Title, textWithoutNul } from "./values.ts";

/** A forge's own page. */
export const Link = z.url({ protocol: /^https?$/ });

export const NewDelivery = z.strictObject({
  leaveOut: z
    .array(FilePath)
    .max(limits.leftOutFiles)
    .optional()
    .describe("Changed files that stay off the branch. The default is those of the last delivery."),
  title: Title.optional().describe("Of the pull request. A new one's default is the task's."),
  message: textWithoutNul(limits.descriptionCharacters)
    .trim()
    .min(1, "is empty")
    .optional()
    .describe("For what is uncommitted. The default is the title."),
  goal: z
    .string()
    .max(limits.descriptionCharacters)
    .optional()
    .describe("For the description. The default is the last delivery's, else the task's goal or first prompt."),
  pullRequest: z
    .enum(["draft", "ready", "none"])
    .optional()
    .describe("By default a new one is ready, and an open one stays as it is. `none` opens none."),
  tree: Commit.optional().describe("The checkpoint that the person has looked at. Other files are refused."),
  confirmsWorkflows: z.boolean().default(false).describe("A person has seen the changes to CI workflow files."),
});
export type NewDelivery = z.infer<typeof NewDelivery>;

export const Pull = z.object({ number: Count, url: Link, state: z.enum(["draft", "open", "merged", "closed"]) });
export type Pull = z.infer<typeof Pull>;

const PushedRepository = z.object({ name: z.string(), commit: Commit });

export const Delivery = z.object({
  status: z
    .enum(["pushing", "opening", "delivered", "outdated", "failed"])
    .describe("`delivered` while the remote's tip is the task's commit; `outdated` once either side has moved on."),
  problem: ProblemSchema.nullable(),
  by: Person,
  at: Time,
  leaveOut: z.array(z.string()),
  goal: z.string(),
  tree: Commit.nullable().describe("The checkpoint that was last pushed."),
  repositories: z.array(PushedRepository.extend({ pull: Pull.nullable() })).describe("Those that have the branch."),
});
export type Delivery = z.infer<typeof Delivery>;

export type Identity = { name: string; email: string };

export type PushRequest = {
  ask: "push";
  branch: string;
  message: string;
  author: Person;
  committer: Person;
  leaveOut: string[];
  tree: string | undefined;
  confirmsWorkflows: boolean;
  /** These may write, unlike the task's own. */
  tokens: Record<string, string>;
};

/** With a problem, some repositories may have been pushed all the same. */
export const Pushed = z.object({
  tree: Commit,
  repositories: z.array(PushedRepository),
  problem: ProblemSchema.nullable(),
});
export type Pushed = z.infer<typeof Pushed>;

export const ConflictingFiles = z.array(z.string()).max(limits.listedConflicts);

/** How a task stood to its remotes when its runner last looked. */
export const Standing = z.object({
  at: Time,
  behind: Count.describe("How many commits the base branches have that the task lacks."),
  conflicts: ConflictingFiles.describe("Where merging into them would conflict."),
  hasMoved: z.boolean().describe("The task's branch is no longer where the task left it."),
});
export type Standing = z.infer<typeof Standing>;

export const CiResult = z.object({
  name: z.string(),
  state: z.enum(["pending", "passed", "failed", "skipped"]),
  url: Link.nullable(),
  summary: z.string(),
});
export type CiResult = z.infer<typeof CiResult>;

export const PullComment = z.object({
  author: z.string(),
  body: z.string(),
  url: Link.nullable(),
  at: Time,
  path: z.string().nullable(),
  line: Count.nullable(),
  verdict: z.enum(["approved", "changesRequested"]).nullable(),
});
export type PullComment = z.infer<typeof PullComment>;

/** A pull request as its forge has it now. */
export const LivePull = Pull.extend({
  repository: z.string(),
  title: z.string(),
  head: z.string(),
  ci: z.array(CiResult),
  comments: z.array(PullComment).describe("Oldest first."),
  problem: ProblemSchema.nullable().describe("Why its CI results or its comments could not be read."),
});
export type LivePull = z.infer<typeof LivePull>;

export const Destination = z.object({
  repository: z.string(),
  url: z.string(),
  forge: z.string().nullable().describe("The kind of its connection. Without one it gets the branch alone."),
});
export type Destination = z.infer<typeof Destination>;
