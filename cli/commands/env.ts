import { type Command, Option } from "commander";
import type { Build, EnvironmentSpec } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Pool, Resources } from "../../protocol/runners.ts";
import { type Connection, connect } from "../connection.ts";
import { describeBase, environmentTable, labelled } from "../descriptions/environments.ts";
import {
  assignment,
  commaList,
  cpuCount,
  hostRule,
  imageName,
  notEmpty,
  repeatable,
  repository,
  seconds,
  size,
  textFile,
  wholeNumber,
} from "../flags.ts";
import type { ResourceFlags } from "../resources.ts";
import { breakSilence, duration, print, printJson, printVerbatim, progress } from "../terminal.ts";
import { addAccessCommand } from "./env-access.ts";

/** False is the `--no-` form of a flag. */
type DraftFlags = ResourceFlags & {
  repo?: string;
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
  const { repo, setup, check, allow, turnLimit, scriptedModel, image, pool, runnerLabel } = flags;
  return {
    repositories: repo === undefined ? undefined : [{ url: repo }],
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

function namesLimits({ memory, cpus, processes, disk }: ResourceFlags): boolean {
  return [memory, cpus, processes, disk].some((given) => given !== undefined);
}

async function limitsAfter(flags: ResourceFlags, earlier?: Partial<Resources>): Promise<Partial<Resources>> {
  const { checkedResources } = await import("../resources.ts");
  return checkedResources(flags, "", earlier);
}

async function create(name: string, flags: DraftFlags & { repo: string }): Promise<void> {
  const edge = await connect();
  const variables = Object.fromEntries(flags.var ?? []);
  const resources = namesLimits(flags) ? await limitsAfter(flags) : undefined;
  const body = { name, draft: { ...replacedParts(flags), repositories: [{ url: flags.repo }], variables, resources } };
  const { draft } = await edge.call("POST /teams/:team/environments", { team: edge.team, body });
  print(`Created ${labelled(name, draft.scriptedModel)}.`);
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
  if (flags.var || flags.unset) {
    const variables = new Map(Object.entries((await readDraft()).variables));
    for (const name of flags.unset ?? []) {
      if (!variables.delete(name)) progress(`${environment} has no variable ${name}.`);
    }
    body.variables = Object.fromEntries([...variables, ...(flags.var ?? [])]);
  }
  const { draft } = await edge.call("PATCH /teams/:team/environments/:environment", { ...address, body });
  print(`Updated the draft of ${labelled(environment, draft.scriptedModel)}.`);
  progress(`Tasks get it once it is built and published. Next: slipway env build ${environment}`);
}

/** Prints each stretch of the log once, also across a reconnect, and gives the build as it ended. */
async function streamLog(edge: Connection, build: Build): Promise<Build> {
  using _ = breakSilence("Still waiting for the build");
  const printed = new Map<string, number>();
  let latest = build;
  for await (const { head, entries } of edge.watchBuild(build)) {
    for (const { id, text } of entries) {
      const length = printed.get(id) ?? 0;
      if (text.length <= length) continue;
      printVerbatim(text.slice(length));
      printed.set(id, text.length);
    }
    latest = head;
    if (head.status === "succeeded" || head.status === "failed") break;
  }
  return latest;
}

async function build(environment: string): Promise<void> {
  const edge = await connect();
  const started = await edge.call("POST /teams/:team/environments/:environment/builds", {
    team: edge.team,
    environment,
  });
  progress(`Started build ${started.number} of ${environment}. It goes on if you leave.`);
  const { number, problem, base, createdAt, endedAt } = await streamLog(edge, started);
  if (problem) throw SlipwayError.from({ ...problem, message: `Build ${number} failed. ${problem.message}` });
  const took = duration((endedAt ?? createdAt) - createdAt);
  progress(`Build ${number} succeeded after ${took}${base ? `, from ${describeBase(base)}` : ""}.`);
  progress(`Next: slipway env publish ${environment}`);
}

async function publish(environment: string): Promise<void> {
  const edge = await connect();
  const address = { team: edge.team, environment };
  const { published, draftBuilt } = await edge.call("POST /teams/:team/environments/:environment/publish", address);
  print(`Published build ${published?.number} of ${labelled(environment, published?.scriptedModel ?? false)}.`);
  if (!draftBuilt) progress("The draft has changed since that build. Build and publish again to use the change.");
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const edge = await connect();
  const { environments } = await edge.call("GET /teams/:team/environments", { team: edge.team });
  if (json) return printJson({ environments });
  if (environments.length > 0) return print(environmentTable(environments));
  progress("There is no environment yet. Create one: slipway env create NAME --repo URL");
}

const REPO_FLAG = ["--repo <url>", "an http or https URL, or a local path", repository] as const;

function withDraftFlags(command: Command): Command {
  return command
    .argument("<name>", "the environment's name", notEmpty)
    .option("--setup <file>", "a Bash script that prepares the repository", textFile)
    .option("--check <command>", "a command that judges a turn's result (repeatable)", repeatable(notEmpty))
    .option("--var <key=value>", "a variable for builds and tasks (repeatable)", repeatable(assignment))
    .option("--allow <host[:port]>", "a host that tasks may reach (repeatable)", repeatable(hostRule))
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

export function addEnvCommands(program: Command): void {
  const env = program.command("env").description("prepare and publish environments");
  withDraftFlags(env.command("create").requiredOption(...REPO_FLAG))
    .description("save a new environment as a draft")
    .action(create);
  withDraftFlags(env.command("update").option(...REPO_FLAG))
    .summary("change the named parts of a draft")
    .description(
      "Change the named parts of a draft. --check, --allow and --runner-label replace their list; --var keeps the others.",
    )
    .option("--unset <key>", "remove a variable (repeatable)", repeatable(notEmpty))
    .option("--no-setup", "remove the setup script")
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
  env
    .command("build")
    .description("build the draft, and stream the log")
    .argument("<name>", "the environment's name", notEmpty)
    .action(build);
  env
    .command("publish")
    .description("make the newest build the one that new tasks use")
    .argument("<name>", "the environment's name", notEmpty)
    .action(publish);
  env.command("list").description("list environments").option("--json", "print JSON").action(list);
  addAccessCommand(env);
}
