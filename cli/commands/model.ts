import { Argument, type Command, Option } from "commander";
import { problemOf, SlipwayError } from "../../protocol/errors.ts";
import type { ModelConnection, NewConnection, Slot } from "../../protocol/models.ts";
import type { ModelChoice } from "../../protocol/settings.ts";
import { confirmDeletion, YES_FLAG } from "../confirmation.ts";
import { type Connection, connect } from "../connection.ts";
import { connectionTable, describeConnection, describePlan, describeUse } from "../descriptions/connections.ts";
import { modelTable } from "../descriptions/settings.ts";
import { awaitApproval } from "../device-code.ts";
import { JSON_FLAG, type JsonFlag, notEmpty, wrongUsage } from "../flags.ts";
import { type Workspace, workspaceOf } from "../references.ts";
import { readSecret, refuseSecretArgument } from "../secret-input.ts";
import { print, printJson, progress } from "../terminal.ts";

type Holder = { personal?: boolean };
type SlotFlags = Holder & { slot: Slot };
/** False is `--no-model`. */
type SetFlags = Holder & { kind?: NewConnection["kind"]; url?: string; model?: string | false; test: boolean };

/** The schemas' own lists would bring zod with them. */
const KINDS: NewConnection["kind"][] = ["responses", "azure", "anthropic", "chat"];
const SLOTS: Slot[] = ["codex", "anthropic", "chat"];
const FLAG_OF: Record<string, string> = { baseUrl: "--url", model: "--model", apiKey: "The key" };

const pathOf = ({ personal }: Holder): `/teams/:team/${"personal-" | ""}connections` =>
  personal ? "/teams/:team/personal-connections" : "/teams/:team/connections";

async function readConnections(edge: Connection): Promise<ModelConnection[]> {
  return (await edge.call("GET /teams/:team/connections", { team: edge.team })).connections;
}

async function findSaved(
  edge: Connection,
  { slot, personal = false }: SlotFlags,
): Promise<ModelConnection | undefined> {
  return (await readConnections(edge)).find((saved) => saved.slot === slot && saved.personal === personal);
}

async function modelsOf(edge: Connection, workspace: Workspace): Promise<ModelChoice[]> {
  if ("task" in workspace)
    return (await edge.call("GET /teams/:team/tasks/:task/models", edge.at(workspace.task))).models;
  const { environment } = workspace;
  const { published } = await edge.call("GET /teams/:team/environments/:environment", { team: edge.team, environment });
  if (published) return published.models;
  throw new SlipwayError("not_published", `${environment} has no published build.`, "Build and publish it first.");
}

async function list(task: string | undefined, flags: Holder & JsonFlag & { env?: string }): Promise<void> {
  const edge = await connect();
  if (task || flags.env) {
    const models = await modelsOf(edge, workspaceOf(task, flags.env));
    return flags.json ? printJson({ models }) : print(modelTable(models));
  }
  const connections = (await readConnections(edge)).filter(({ personal }) => personal || !flags.personal);
  const environment = flags.personal ? undefined : process.env.SLIPWAY_ENV;
  const models = environment ? await modelsOf(edge, { environment }) : undefined;
  if (flags.json) return printJson({ connections, models });
  if (connections.length > 0) print(connectionTable(connections));
  else progress("There is no model connection yet. Add one: slipway model set --help");
  if (models) print(`\n${modelTable(models)}`);
}

/** What the flags do not name stays as it is saved, so that a new key goes to the provider that had the old one. */
async function connectionFrom(edge: Connection, flags: SetFlags): Promise<NewConnection> {
  const { NewConnection, SLOT_OF } = await import("../../protocol/models.ts");
  const saved = await findSaved(edge, { ...flags, slot: SLOT_OF[flags.kind ?? "responses"] });
  const kind = flags.kind ?? (saved?.kind === "azure" ? "azure" : "responses");
  const kept = saved?.kind === kind ? saved : undefined;
  const model = flags.model === false ? null : (flags.model ?? kept?.model);
  const given = { kind, baseUrl: flags.url ?? kept?.baseUrl, model, apiKey: await readSecret("The API key") };
  const { data, error } = NewConnection.safeParse(given);
  if (data) return data;
  const causes = error.issues.map(({ path: [part], code, message }) => {
    const flag = FLAG_OF[String(part)];
    return code === "invalid_type" ? `The kind ${kind} needs ${flag}.` : `${flag} ${message}.`;
  });
  throw wrongUsage(causes.join(" "), "Nothing was saved.");
}

async function requireWorking(
  edge: Connection,
  holder: Holder,
  body: { slot: Slot } | { connection: NewConnection },
): Promise<void> {
  const { problem } = await edge.call(`POST ${pathOf(holder)}/test`, { team: edge.team, body });
  if (problem) throw SlipwayError.from(problem);
}

function printSaved(connection: ModelConnection): void {
  print(`Saved ${describeConnection(connection)}.`);
  progress(describeUse(connection));
}

async function set(flags: SetFlags): Promise<void> {
  const edge = await connect();
  const connection = await connectionFrom(edge, flags);
  if (flags.test) {
    progress(`Trying the key at ${connection.baseUrl}`);
    await requireWorking(edge, flags, { connection }).catch((error: unknown) => {
      const { code, message, hint } = problemOf(error);
      const way = code === "forbidden" ? "--personal sets your own." : "--no-test saves it untried.";
      throw new SlipwayError(code, message, `${hint}\nNothing was saved. ${way}`);
    });
  }
  printSaved(await edge.call(`PUT ${pathOf(flags)}`, { team: edge.team, body: connection }));
}

async function test(flags: SlotFlags): Promise<void> {
  await requireWorking(await connect(), flags, { slot: flags.slot });
  print("The connection works.");
}

async function remove(flags: SlotFlags & { yes?: boolean }): Promise<void> {
  const edge = await connect();
  const saved = await findSaved(edge, flags);
  if (!saved) {
    const message = `${flags.personal ? "You have" : "The team has"} no connection for ${flags.slot}.`;
    throw new SlipwayError("not_found", message, "`slipway model list` shows them.");
  }
  if (!flags.yes) await confirmDeletion("a connection's key", () => describeConnection(saved));
  await edge.call(`DELETE ${pathOf(flags)}/:slot`, { team: edge.team, slot: flags.slot });
  print(`Deleted ${describeConnection(saved)}.`);
}

async function signInWithChatGpt(flags: Holder): Promise<void> {
  const edge = await connect();
  const saved = await findSaved(edge, { ...flags, slot: "codex" });
  const begun = await edge.call(`POST ${pathOf(flags)}/chatgpt`, { team: edge.team });
  if (saved) progress(`This will replace ${describeConnection(saved)}.`);
  const input = { team: edge.team, body: { secret: begun.secret } };
  const ask = async (): Promise<ModelConnection | null> =>
    (await edge.attempt(`PUT ${pathOf(flags)}/chatgpt`, input)).connection;
  printSaved(await awaitApproval(begun, ask, "`slipway model list` tells whether it was saved. If not, begin again."));
}

async function showPlan(flags: Holder & JsonFlag): Promise<void> {
  const edge = await connect();
  const plan = await edge.call(`GET ${pathOf(flags)}/chatgpt/limits`, { team: edge.team });
  if (flags.json) return printJson(plan);
  print(describePlan(plan));
}

async function setInSharedTasks(choice: "on" | "off", { slot }: SlotFlags): Promise<void> {
  const edge = await connect();
  const input = { team: edge.team, slot, body: { inSharedTasks: choice === "on" } };
  print(describeUse(await edge.call("PATCH /teams/:team/personal-connections/:slot", input)));
}

export function addModelCommands(program: Command): void {
  const models = program.command("model").description("model connections, and the models that Codex offers");
  const personal = (): Option => new Option("--personal", "your own connection, not the team's");
  const slot = (): Option =>
    new Option("--slot <slot>", "which one; tasks use that for codex").choices(SLOTS).default("codex");
  const held = (name: string): Command => models.command(name).addOption(personal());
  models
    .command("list")
    .description("list connections; with a task or an environment, the models and efforts that it has")
    .argument("[task]", "the task's id", notEmpty)
    .option("--env <name>", "a published environment", notEmpty)
    .addOption(personal().conflicts("env"))
    .option(...JSON_FLAG)
    .action(list);
  held("set")
    .description("try the API key on standard input, and save it; what the flags do not name stays")
    .addOption(new Option("--kind <kind>", "responses is OpenAI or any address with its API").choices(KINDS))
    .option("--url <url>", "the base URL; at first, OpenAI's or Anthropic's own", notEmpty)
    .option("-m, --model <model>", "the model, or Azure's deployment", notEmpty)
    .option("--no-model", "use Codex's default model")
    .option("--no-test", "save it without trying it")
    .allowExcessArguments()
    .hook("preAction", refuseSecretArgument)
    .action(set);
  held("test").description("try a saved connection; 1 if it does not work").addOption(slot()).action(test);
  held("delete")
    .description("delete a connection")
    .addOption(slot())
    .option(...YES_FLAG)
    .action(remove);
  held("chatgpt").description("sign in with ChatGPT, as the connection for Codex").action(signInWithChatGpt);
  held("limits")
    .description("show how much of the ChatGPT plan is used")
    .option(...JSON_FLAG)
    .action(showPlan);
  models
    .command("shared-tasks")
    .description("choose whether your own connection also pays for your turns in shared tasks")
    .addArgument(new Argument("<choice>", "whether it does").choices(["on", "off"]))
    .addOption(slot())
    .addOption(personal().hideHelp())
    .action(setInSharedTasks);
}
