import { z } from "zod";
import { EnvironmentSpec } from "./environment-spec.ts";
import { Snapshot } from "./layers.ts";
import { limits } from "./limits.ts";
import { ModelChoice } from "./settings.ts";
import { Branch, Commit, Count, Id, Person, ProblemSchema, Time } from "./values.ts";

export const EnvironmentName = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,62}$/u,
    "must be up to 63 letters, digits, dots, dashes or underscores, and start with a letter or digit",
  );

/** The commit is null in a repository that has none yet, and in a folder that is no repository. */
const Tip = z.object({ branch: Branch, commit: Commit.nullable() });
export type Tip = z.infer<typeof Tip>;

/** Where a workspace starts. */
export const Base = Tip.extend({
  others: z.array(Tip).max(limits.repositories).optional().describe("Of the repositories after the first."),
});
export type Base = z.infer<typeof Base>;

export const tipsOf = ({ branch, commit, others = [] }: Base): Tip[] => [{ branch, commit }, ...others];

export const NO_REPOSITORY: Tip = { branch: "main", commit: null };

export function baseOf([first = NO_REPOSITORY, ...others]: Tip[]): Base {
  return others.length > 0 ? { ...first, others } : first;
}

export const Build = z.object({
  id: Id,
  environment: EnvironmentName,
  number: Count,
  source: z
    .enum(["draft", "rebuild", "preparation", "proposal"])
    .describe("The draft; the published version; the draft without setup, for Codex to prepare; what Codex proposed."),
  startedBy: Person.nullable().describe("Null for a scheduled rebuild."),
  task: Id.nullable().describe("The conversation in which Codex prepares the environment."),
  status: z.enum(["queued", "running", "succeeded", "failed", "cancelled"]),
  problem: ProblemSchema.nullable(),
  checks: z.enum(["passed", "failed"]).nullable().describe("Null unless some have run."),
  base: Base.nullable(),
  snapshot: Snapshot.nullish().describe("Once it has succeeded, and until it is collected."),
  createdAt: Time,
  endedAt: Time.nullable(),
  publishedAt: Time.nullable().describe("When it was last published. Such a build is a version."),
});
export type Build = z.infer<typeof Build>;

/** The head of a build's journal. */
export const LiveBuild = Build.omit({ publishedAt: true }).extend({
  hasTerminal: z.boolean().describe("It failed, and its runner still has its files."),
});
export type LiveBuild = z.infer<typeof LiveBuild>;

/** The app-server that a runner keeps ready for an environment's next task. */
export const Standby = z.object({
  environment: Id,
  build: Id,
  status: z.enum(["starting", "ready", "failed"]),
  since: Time,
  problem: ProblemSchema.nullable(),
});
export type Standby = z.infer<typeof Standby>;

export const EnvironmentAccess = z.strictObject({
  members: z
    .array(Id)
    .max(limits.members)
    .nullable()
    .describe("Who sees it and its tasks, besides owners and admins. Null is the whole team."),
});

export const Environment = z.object({
  ...EnvironmentAccess.shape,
  id: Id,
  name: EnvironmentName,
  draft: EnvironmentSpec,
  draftBuilt: z.boolean().describe("Whether the newest build was made from the draft as it is now."),
  newestBuild: Build.nullable().describe("Of the draft, or of what Codex proposed."),
  nextRebuildAt: Time.nullable(),
  waitsForCases: z.boolean().describe("Whether a build goes live only once the environment's cases pass on it."),
  grantedHosts: z.array(z.string()).describe("Those of the draft's allowed hosts that are open in every version."),
  published: Build.extend({ scriptedModel: z.boolean(), models: z.array(ModelChoice) }).nullable(),
  standby: Standby.extend({ runner: z.string() }).nullable().describe("Null while the environment is idle."),
  createdAt: Time,
});
export type Environment = z.infer<typeof Environment>;

export const Proposal = z.object({
  found: z.array(z.object({ tool: z.string(), file: z.string() })).max(100),
  setup: z.string(),
  maintenance: z.string(),
  checks: z.array(z.string()),
});
export type Proposal = z.infer<typeof Proposal>;
