import { z } from "zod";
import { dueTimes } from "./cron.ts";
import { parseImage } from "./images.ts";
import { limits } from "./limits.ts";
import { HostPattern, NetworkMode, Port } from "./network.ts";
import { repositoryName, repositoryUrlFault } from "./repositories.ts";
import { Labels, Pool, Resources } from "./runners.ts";
import { asUnixText } from "./unix-text.ts";
import { Branch, textWithoutNul } from "./values.ts";
import { Variables } from "./variables.ts";

const without =
  (faultOf: (text: string) => string | undefined) =>
  (text: string, context: z.RefinementCtx): void => {
    const message = faultOf(text);
    if (message) context.addIssue({ code: "custom", message });
  };

const Repository = z.strictObject({
  url: z.string().trim().max(2000).superRefine(without(repositoryUrlFault)),
  branch: Branch.optional().describe("The default is the remote's own."),
});

/** Names the first thing that a list has twice. */
function distinct<Item>(nameOf: (item: Item) => string, fault: string) {
  return (items: Item[], context: z.RefinementCtx): void => {
    const twice = items.map(nameOf).find((name, index, all) => all.indexOf(name) !== index);
    if (twice !== undefined) context.addIssue(`${fault} "${twice}"`);
  };
}

/** Bash reads a byte order mark and carriage returns as parts of commands. */
const script = (maximum: number) => textWithoutNul(maximum).overwrite(asUnixText);

export const Command = script(limits.checkCharacters).trim().min(1, "is empty");

export const ServiceName = z
  .string()
  .regex(/^[A-Za-z0-9][\w-]{0,39}$/, "must be up to 40 letters, digits, dashes or underscores");

const Service = z.strictObject({
  name: ServiceName,
  command: Command.describe("It runs in the first repository."),
  port: Port.optional().describe("The agent's first command, and checks, wait until something listens there."),
});

function scheduleFault(schedule: string): string | undefined {
  try {
    const times = dueTimes(schedule, Date.now(), 25);
    if (times.length === 0) return "is never due";
    const isDense = times.some((time, index) => time - (times[index - 1] ?? 0) < limits.rebuildIntervalMs);
    return isDense ? "is due more often than once an hour" : undefined;
  } catch {
    return 'must be a cron expression, such as "0 3 * * *" for 03:00 UTC each day';
  }
}

const fields = {
  repositories: z
    .array(Repository)
    .max(limits.repositories)
    .superRefine(distinct(({ url }) => repositoryName(url), "has two that would be in the folder")),
  setup: script(limits.setupCharacters).describe("A Bash script. It runs in the first repository."),
  maintenance: script(limits.setupCharacters).describe("A Bash script for when lock files differ from the snapshot's."),
  checks: z.array(Command).max(limits.checks),
  services: z
    .array(Service)
    .max(limits.services)
    .superRefine(distinct(({ name }) => name, "has two named")),
  variables: Variables,
  taskNetwork: NetworkMode.describe('What tasks and checks may reach. The default is "registries".'),
  buildNetwork: NetworkMode.describe('What setup may reach. The default is "public".'),
  allowedHosts: z.array(HostPattern).max(limits.allowedHosts).describe('Open under every policy but "off".'),
  turnSeconds: z
    .number()
    .int()
    .min(1)
    .max(limits.longestTurnSeconds)
    .describe("How long a turn may work. Waiting for a person does not count."),
  buildSeconds: z.number().int().min(1).max(limits.longestBuildSeconds).describe("How long a build may take."),
  rebuildSchedule: z
    .string()
    .trim()
    .max(100)
    .superRefine(without(scheduleFault))
    .nullable()
    .describe("When the published version is built again, as a cron expression in UTC."),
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

export const DraftChange = z.strictObject(fields).partial();
export type DraftChange = z.infer<typeof DraftChange>;

/** What an environment consists of. The draft is one; each build freezes one. `withDefaults` fills in the rest. */
export const EnvironmentSpec = DraftChange.extend({
  repositories: fields.repositories.default([]),
  setup: fields.setup.default(""),
  checks: fields.checks.default([]),
  variables: fields.variables.default({}),
  allowedHosts: fields.allowedHosts.default([]),
  turnSeconds: fields.turnSeconds.default(limits.defaultTurnSeconds),
  scriptedModel: fields.scriptedModel.default(false),
});
export type EnvironmentSpec = z.infer<typeof EnvironmentSpec>;
