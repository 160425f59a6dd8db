import { z } from "zod";
import { parseHostRule } from "./hosts.ts";
import { parseImage } from "./images.ts";
import { Snapshot } from "./layers.ts";
import { limits } from "./limits.ts";
import { repositoryUrlFault } from "./repositories.ts";
import { Labels, Pool, Resources } from "./runners.ts";
import { ModelChoice } from "./settings.ts";
import { Branch, Commit, Count, Id, ProblemSchema, Time, textWithoutNul } from "./values.ts";

export const EnvironmentName = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,62}$/u,
    "must be up to 63 letters, digits, dots, dashes or underscores, and start with a letter or digit",
  );

const Repository = z.strictObject({
  url: z
    .string()
    .trim()
    .max(2000)
    .superRefine((url, context) => {
      const message = repositoryUrlFault(url);
      if (message) context.addIssue({ code: "custom", message });
    }),
});

/** Bash reads a byte order mark and carriage returns as parts of commands. */
const script = (maximum: number) =>
  textWithoutNul(maximum).overwrite((value) => value.replace(/^\uFEFF/, "").replace(/\r+\n?/g, "\n"));

const VariableName = z.string().regex(/^[A-Za-z_]\w{0,199}$/);

/** The sandbox depends on its own values of these. */
const RESERVED_VARIABLE = /^(HOME|PATH|CODEX_HOME|(HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy)$/;

export const Variables = z
  .record(VariableName, textWithoutNul(limits.variableCharacters), {
    error: (issue) =>
      issue.code === "invalid_key" ? "is not a variable name; use letters, digits and underscores" : undefined,
  })
  .superRefine((variables, context) => {
    const names = Object.keys(variables);
    if (names.length > limits.variables) context.addIssue(`has more than ${limits.variables} entries`);
    for (const name of names.filter((candidate) => RESERVED_VARIABLE.test(candidate))) {
      context.addIssue({
        code: "custom",
        path: [name],
        message: "is set by Slipway; to extend PATH, export it in the setup script",
      });
    }
  });

const AllowedHost = z
  .string()
  .trim()
  .max(300)
  .refine((value) => parseHostRule(value), "must be HOST or HOST:PORT, such as packages.example.com");

const fields = {
  repositories: z.array(Repository).length(1, "must list one repository"),
  setup: script(limits.setupCharacters).describe("A Bash script. It runs in the repository."),
  checks: z.array(script(limits.checkCharacters).trim().min(1, "is empty")).max(limits.checks),
  variables: Variables,
  allowedHosts: z.array(AllowedHost).max(limits.allowedHosts).describe("What tasks may reach."),
  turnSeconds: z
    .number()
    .int()
    .min(1)
    .max(limits.longestTurnSeconds)
    .describe("How long a turn may work. Waiting for a person does not count."),
  scriptedModel: z.boolean().describe("Tasks talk to the scripted model instead of the team's connection."),
  image: z
    .string()
    .trim()
    .max(500)
    .refine(parseImage, "must name an OCI image, such as debian:bookworm or ghcr.io/acme/tools:3")
    .nullable()
    .describe("The base of its sandboxes. It needs a container runner, which has a default."),
  resources: Resources.partial().describe("Limits for each task, check and build. They need a container runner."),
  pool: Pool.nullable().describe("The default is the team's own runners if it has any, and otherwise the shared ones."),
  runnerLabels: Labels.describe("Only runners with all of these labels get its work."),
};

/** What an environment consists of. The draft is one; each build freezes one. */
export const EnvironmentSpec = z.strictObject({
  repositories: fields.repositories,
  setup: fields.setup.default(""),
  checks: fields.checks.default([]),
  variables: fields.variables.default({}),
  allowedHosts: fields.allowedHosts.default([]),
  turnSeconds: fields.turnSeconds.default(limits.defaultTurnSeconds),
  scriptedModel: fields.scriptedModel.default(false),
  image: fields.image.optional(),
  resources: fields.resources.optional(),
  pool: fields.pool.optional(),
  runnerLabels: fields.runnerLabels.optional(),
});
export type EnvironmentSpec = z.infer<typeof EnvironmentSpec>;

export const DraftChange = z.strictObject(fields).partial();

/** Where a workspace starts. The commit is null in a repository that has none yet. */
export const Base = z.object({ branch: Branch, commit: Commit.nullable() });
export type Base = z.infer<typeof Base>;

export const Build = z.object({
  id: Id,
  environment: EnvironmentName,
  number: Count,
  status: z.enum(["queued", "running", "succeeded", "failed"]),
  problem: ProblemSchema.nullable(),
  base: Base.nullable(),
  snapshot: Snapshot.nullish().describe("Once it has succeeded."),
  createdAt: Time,
  endedAt: Time.nullable(),
});
export type Build = z.infer<typeof Build>;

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
  newestBuild: Build.nullable(),
  published: Build.extend({ scriptedModel: z.boolean(), models: z.array(ModelChoice) }).nullable(),
  standby: Standby.extend({ runner: z.string() }).nullable().describe("Null while the environment is idle."),
  createdAt: Time,
});
export type Environment = z.infer<typeof Environment>;
