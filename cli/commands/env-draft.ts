import { type Command, InvalidArgumentError, Option } from "commander";
import type { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import { limits } from "../../protocol/limits.ts";
import type { NetworkMode } from "../../protocol/network.ts";
import type { Pool, Resources } from "../../protocol/runners.ts";
import { connect } from "../connection.ts";
import { labelled } from "../descriptions/environments.ts";
import {
  assignment,
  commaList,
  cpuCount,
  dotenvFile,
  environmentCommand,
  hostPattern,
  imageName,
  notEmpty,
  repeatable,
  repository,
  seconds,
  size,
  textFile,
  wholeNumber,
  wrongUsage,
} from "../flags.ts";
import type { ResourceFlags } from "../resources.ts";
import { print, progress } from "../terminal.ts";

const MODES: NetworkMode[] = ["off", "registries", "hosts", "public"];

type Service = NonNullable<EnvironmentSpec["services"]>[number];

/** False is the `--no-` form of a flag. */
type DraftFlags = ResourceFlags & {
  repo?: string[] | false;
  branch?: string | false;
  maintenance?: string | false;
  service?: Service[] | false;
  network?: NetworkMode;
  buildNetwork?: NetworkMode;
  buildLimit?: number;
  schedule?: string | false;
  varFile?: [name: string, value: string][];
  setup?: string | false;
  check?: string[] | false;
  allow?: string[] | false;
  var?: [name: string, value: string][];
  unset?: string[];
  turnLimit?: number;
  scriptedModel?: boolean;
  image?: string | false;
  pool?: Pool | false;
  runnerLabel?: string[] | false;
};

/** The parts that the flags replace outright. One that they do not name is undefined, and JSON leaves it out. */
function replacedParts(flags: DraftFlags): Partial<EnvironmentSpec> {
  const {
    repo,
    setup,
    maintenance,
    service,
    schedule,
    check,
    allow,
    turnLimit,
    scriptedModel,
    image,
    pool,
    runnerLabel,
  } = flags;
  return {
    repositories: repo === undefined ? undefined : (repo || []).map((url) => ({ url })),
    maintenance: maintenance === false ? "" : maintenance,
    services: service === false ? [] : service,
    taskNetwork: flags.network,
    buildNetwork: flags.buildNetwork,
    buildSeconds: flags.buildLimit,
    rebuildSchedule: schedule === false ? null : schedule,
    setup: setup === false ? "" : setup,
    checks: check === false ? [] : check,
    allowedHosts: allow === false ? [] : allow,
    turnSeconds: turnLimit,
    scriptedModel,
    image: image === false ? null : image,
    pool: pool === false ? null : pool,
    runnerLabels: runnerLabel === false ? [] : runnerLabel,
  };
}

function service(text: string): Service {
  const [, name, port, command] = text.match(/^([^:=\s]+)(?::(\d+))?=(.+)$/s) ?? [];
  if (name && command) return { name, command, port: port ? Number(port) : undefined };
  throw new InvalidArgumentError("Give NAME=COMMAND or NAME:PORT=COMMAND, such as 'web:3000=npm run dev'.");
}

function onBranch(
  [first, ...others]: EnvironmentSpec["repositories"],
  branch: string | false,
): EnvironmentSpec["repositories"] {
  if (!first) throw wrongUsage("There is no repository to have a branch.", "Give --repo too.");
  return [{ url: first.url, branch: branch || undefined }, ...others];
}

function namesLimits({ memory, cpus, processes, disk }: ResourceFlags): boolean {
  return [memory, cpus, processes, disk].some((given) => given !== undefined);
}

async function limitsAfter(flags: ResourceFlags, earlier?: Partial<Resources>): Promise<Partial<Resources>> {
  const { checkedResources } = await import("../resources.ts");
  return checkedResources(flags, "", earlier);
}

async function create(name: string, flags: DraftFlags, command: Command): Promise<void> {
  if (flags.repo === undefined) command.error("error: give --repo <url>, or --no-repo for an environment without one");
  const edge = await connect();
  const variables = Object.fromEntries([...(flags.varFile ?? []), ...(flags.var ?? [])]);
  const resources = namesLimits(flags) ? await limitsAfter(flags) : undefined;
  const body = { name, draft: { ...replacedParts(flags), variables, resources } };
  if (flags.branch) body.draft.repositories = onBranch(body.draft.repositories ?? [], flags.branch);
  const { draft } = await edge.call("POST /teams/:team/environments", { team: edge.team, body });
  print(`Created ${labelled(name, draft.scriptedModel)}.`);
  if (flags.repo && !flags.setup)
    progress(`For a setup script: slipway env propose ${name} --apply, or slipway env prepare ${name}`);
  progress(`Next: slipway env build ${name}`);
}

async function update(environment: string, flags: DraftFlags, command: Command): Promise<void> {
  if (Object.keys(flags).length === 0) command.error("error: name at least one part to change");
  const edge = await connect();
  const address = { team: edge.team, environment };
  const body = replacedParts(flags);
  const readDraft = async (): Promise<EnvironmentSpec> =>
    (await edge.call("GET /teams/:team/environments/:environment", address)).draft;
  if (namesLimits(flags)) body.resources = await limitsAfter(flags, (await readDraft()).resources);
  if (flags.branch !== undefined)
    body.repositories = onBranch(body.repositories ?? (await readDraft()).repositories, flags.branch);
  if (flags.var || flags.varFile || flags.unset) {
    const variables = new Map(Object.entries((await readDraft()).variables));
    for (const name of flags.unset ?? []) {
      if (!variables.delete(name)) progress(`${environment} has no variable ${name}.`);
    }
    body.variables = Object.fromEntries([...variables, ...(flags.varFile ?? []), ...(flags.var ?? [])]);
  }
  const { draft } = await edge.call("PATCH /teams/:team/environments/:environment", { ...address, body });
  print(`Updated the draft of ${labelled(environment, draft.scriptedModel)}.`);
  progress(`Tasks get it once it is built and published. Next: slipway env build ${environment}`);
}

function withDraftFlags(command: Command): Command {
  return command
    .option("--repo <url>", "an http or https URL, or a local path (repeatable)", repeatable(repository))
    .option("--no-repo", "have no repository")
    .option("--branch <name>", "the first repository's branch; the default is the remote's own", notEmpty)
    .option("--setup <file>", "a Bash script that prepares the repository", textFile)
    .option("--maintenance <file>", "a Bash script for when lock files have changed since the build", textFile)
    .option("--service <name[:port]=command>", "a program that starts with each task (repeatable)", repeatable(service))
    .option("--check <command>", "a command that judges a turn's result (repeatable)", repeatable(notEmpty))
    .option("--var <key=value>", "a variable for builds and tasks (repeatable)", repeatable(assignment))
    .option("--var-file <file>", "variables, from a .env file", dotenvFile)
    .addOption(new Option("--network <policy>", "what tasks may reach; the default is registries").choices(MODES))
    .addOption(new Option("--build-network <policy>", "what setup may reach; the default is public").choices(MODES))
    .option(
      "--allow <host[:port]>",
      "a host, or *.DOMAIN, that tasks and builds may reach (repeatable)",
      repeatable(hostPattern),
    )
    .option("--build-limit <time>", "how long a build may take", seconds(limits.longestBuildSeconds))
    .option("--schedule <cron>", "when to rebuild the published version, in UTC, such as '0 3 * * *'", notEmpty)
    .option(
      "--turn-limit <time>",
      "how long a turn may work, such as 90s, 30m or 2h",
      seconds(limits.longestTurnSeconds),
    )
    .option("--scripted-model", "use the scripted model, which only solves the sample, instead of the team's")
    .option("--image <ref>", "the OCI image that its sandboxes start from", imageName)
    .option("--memory <size>", "the memory of each task, check and build, such as 4G", size)
    .option("--cpus <n>", "their processors, such as 2 or 0.5", cpuCount)
    .option("--processes <n>", "their processes and threads", wholeNumber(1))
    .option("--disk <size>", "what they may write on top of the snapshot", size)
    .addOption(new Option("--pool <pool>", "whose runners get its work").choices(["team", "shared"]))
    .option("--runner-label <label>", "a label that its runners must have (repeatable)", commaList(notEmpty));
}

export function addDraftCommands(env: Command): void {
  withDraftFlags(environmentCommand(env, "create")).description("save a new environment as a draft").action(create);
  withDraftFlags(environmentCommand(env, "update"))
    .summary("change the named parts of a draft")
    .description(
      "Change the named parts of a draft. A repeatable flag replaces its list, but --var keeps the other variables.",
    )
    .option("--unset <key>", "remove a variable (repeatable)", repeatable(notEmpty))
    .option("--no-setup", "remove the setup script")
    .option("--no-branch", "follow the remote's default branch")
    .option("--no-maintenance", "remove the maintenance script")
    .option("--no-service", "remove every service")
    .option("--no-schedule", "do not rebuild")
    .option("--no-check", "remove every check")
    .option("--no-allow", "remove every allowed host")
    .option("--no-scripted-model", "use the team's model")
    .option("--no-image", "use the runner's default image")
    .option("--no-memory", "use the runner's default memory")
    .option("--no-cpus", "use the runner's default processors")
    .option("--no-processes", "use the runner's default number of processes")
    .option("--no-disk", "use the runner's default disk")
    .option("--no-pool", "use the team's runners if it has any, else the shared ones")
    .option("--no-runner-label", "ask for no label")
    .action(update);
}
