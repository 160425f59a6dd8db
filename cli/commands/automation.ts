import { type Command, Option } from "commander";
import { type Automation, type AutomationSpec, isAsked, type Trigger } from "../../protocol/automations.ts";
import { limits } from "../../protocol/limits.ts";
import { confirmDeletion, YES_FLAG } from "../confirmation.ts";
import { type Connection, connect } from "../connection.ts";
import { automationTable, describeAutomation, runTable } from "../descriptions/automations.ts";
import { PROMPT_ARGUMENT, withPrompt } from "../exec/prompt.ts";
import { JSON_FLAG, type JsonFlag, notEmpty, seconds, wholeNumber, wrongUsage } from "../flags.ts";
import { findNamed } from "../names.ts";
import { POLICIES } from "../settings-flags.ts";
import { print, printJson, progress } from "../terminal.ts";

/** False is the `--no-` form of a flag. */
type SpecFlags = JsonFlag &
  Partial<Pick<AutomationSpec, "name" | "sandbox" | "runsPerDay" | "delivers">> &
  Partial<Record<"branch" | "model" | "effort", string | false>> & {
    env?: string;
    schedule?: string;
    timeZone?: string;
    webhook?: boolean;
    forge?: boolean;
    reviewOnOpening?: boolean;
    followUps?: number;
    linear?: string | true;
    timeout?: number;
  };

type Found = { edge: Connection; automation: Automation; at: { team: string; automation: string } };

async function find(name: string): Promise<Found> {
  const edge = await connect();
  const { automations } = await edge.call("GET /teams/:team/automations", { team: edge.team });
  const automation = findNamed("automation", automations, name);
  return { edge, automation, at: { team: edge.team, automation: automation.id } };
}

function forgeTriggerOf({ forge, reviewOnOpening, followUps }: SpecFlags, current?: Trigger): Trigger {
  const before = current?.kind === "forge" ? current : undefined;
  if (!forge && !before) throw wrongUsage("--review-on-opening and --follow-ups belong to a forge.", "Add --forge.");
  return {
    kind: "forge",
    reviewsOnOpening: reviewOnOpening ?? before?.reviewsOnOpening ?? false,
    followUps: followUps ?? before?.followUps ?? 0,
  };
}

function triggerOf(flags: SpecFlags, current?: Trigger): Trigger | undefined {
  const { schedule, timeZone, webhook, linear, forge, reviewOnOpening, followUps } = flags;
  if ((forge ?? reviewOnOpening ?? followUps) !== undefined) return forgeTriggerOf(flags, current);
  if (webhook) return { kind: "webhook" };
  if (linear) return { kind: "linear", team: linear === true ? null : linear };
  if (!schedule && !timeZone) return undefined;
  const before = current?.kind === "schedule" ? current : undefined;
  const cron = schedule ?? before?.cron;
  if (!cron) throw wrongUsage("--time-zone belongs to a schedule.", 'Add one, such as --schedule "0 9 * * 1-5".');
  return {
    kind: "schedule",
    cron,
    timeZone: timeZone ?? before?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
}

function partsOf(flags: SpecFlags): Partial<AutomationSpec> {
  const { env: environment, sandbox, timeout: timeoutSeconds, runsPerDay, delivers } = flags;
  const [branch, model, effort] = [flags.branch, flags.model, flags.effort].map((value) =>
    value === false ? null : value,
  );
  return { environment, branch, sandbox, model, effort, timeoutSeconds, runsPerDay, delivers };
}

function show(automation: Automation & { secret?: string | null }, { json }: JsonFlag): void {
  const secret = automation.secret ? `\n\nThe secret to sign with, shown only now: ${automation.secret}` : "";
  if (json) printJson(automation);
  else print(describeAutomation(automation) + secret);
}

async function add(name: string, argument: string | undefined, flags: SpecFlags): Promise<void> {
  const trigger = triggerOf(flags);
  const environment = flags.env ?? process.env.SLIPWAY_ENV;
  if (!trigger)
    throw wrongUsage("No trigger is given.", 'Add --schedule "0 9 * * 1-5", --webhook, --forge or --linear.');
  if (!environment) throw wrongUsage("No environment is named.", "Give --env NAME, or set SLIPWAY_ENV.");
  const send = async (prompt?: string): Promise<Automation> => {
    const edge = await connect();
    const body = { ...partsOf(flags), name, trigger, environment, prompt };
    return edge.call("POST /teams/:team/automations", { team: edge.team, body });
  };
  const added = await (argument === undefined && isAsked(trigger.kind) ? send() : withPrompt(argument, send));
  if (trigger.kind === "forge")
    progress("Unless a GitHub App sends its events, give the repository a webhook with this URL and secret.");
  show(added, flags);
}

async function update(name: string, flags: SpecFlags & { prompt?: string; paused?: boolean }): Promise<void> {
  const { edge, automation, at } = await find(name);
  const body = {
    ...partsOf(flags),
    name: flags.name,
    trigger: triggerOf(flags, automation.trigger),
    paused: flags.paused,
  };
  const send = (prompt?: string): Promise<Automation> =>
    edge.call("PATCH /teams/:team/automations/:automation", { ...at, body: { ...body, prompt } });
  const changed = await (!flags.prompt ? send(flags.prompt) : withPrompt(flags.prompt, send));
  if (changed.owner.id !== automation.owner.id)
    progress(`It now runs under your name, not ${automation.owner.name}'s.`);
  if (changed.url && !automation.url) progress(`To get a secret to sign with: slipway automation secret ${changed.id}`);
  show(changed, flags);
}

async function list({ json }: JsonFlag): Promise<void> {
  const edge = await connect();
  const listed = await edge.call("GET /teams/:team/automations", { team: edge.team });
  if (json) printJson(listed);
  else if (listed.automations.length > 0) print(automationTable(listed.automations));
  else progress("The team has no automation. To add one: slipway automation add --help");
}

async function history(name: string, { limit, json }: JsonFlag & { limit?: number }): Promise<void> {
  const { edge, at } = await find(name);
  const listed = await edge.call("GET /teams/:team/automations/:automation/runs", { ...at, query: { limit } });
  if (json) printJson(listed);
  else if (listed.runs.length > 0) print(runTable(listed.runs));
  else progress("It has not run yet.");
}

async function runNow(name: string, { json }: JsonFlag): Promise<void> {
  const { edge, at } = await find(name);
  const run = await edge.call("POST /teams/:team/automations/:automation/runs", at);
  if (json) printJson(run);
  else print(`Started. To see how it goes: slipway automation history ${at.automation}`);
}

async function cancel(name: string): Promise<void> {
  const { edge, at } = await find(name);
  const { cancelled } = await edge.call("DELETE /teams/:team/automations/:automation/runs", at);
  print(`Waiting runs cancelled: ${cancelled}`);
}

async function replaceSecret(name: string, { json }: JsonFlag): Promise<void> {
  const { edge, at } = await find(name);
  const changed = await edge.call("POST /teams/:team/automations/:automation/secret", at);
  if (json) printJson(changed);
  else print(changed.secret ?? "");
}

async function remove(name: string, { yes }: { yes?: boolean }): Promise<void> {
  const { edge, automation, at } = await find(name);
  if (!yes) await confirmDeletion("an automation", () => `"${automation.name}" and its history`);
  await edge.call("DELETE /teams/:team/automations/:automation", at);
  print(`Deleted ${automation.name}. Its tasks stay.`);
}

function withSpecFlags(command: Command): Command {
  const deliveries = ["nothing", "branch", "draft", "ready"];
  const ofSchedule = ["schedule", "timeZone"];
  const ofOthers = [...ofSchedule, "webhook", "linear"];
  return command
    .option("--env <name>", "the published environment", notEmpty)
    .option("--schedule <cron>", 'run at these times, such as "0 9 * * 1-5"', notEmpty)
    .option("--time-zone <zone>", "the schedule's; the default is this computer's", notEmpty)
    .addOption(new Option("--webhook", "run for each signed request to its URL").conflicts(ofSchedule))
    .addOption(
      new Option("--linear [key]", "answer in Linear, or in one of its teams").conflicts([...ofSchedule, "webhook"]),
    )
    .addOption(new Option("--forge", "answer @slipway in the environment's first repository").conflicts(ofOthers))
    .addOption(new Option("--review-on-opening", "review members' pull requests unasked").conflicts(ofOthers))
    .option("--no-review-on-opening", "review only when asked")
    .addOption(
      new Option("--follow-ups <n>", "for failed CI or a review, on each pull request of its own")
        .argParser(wholeNumber(0, limits.followUps))
        .conflicts(ofOthers),
    )
    .option("--branch <branch>", "the branch to start from", notEmpty)
    .option("--no-branch", "start from the remote's default")
    .addOption(new Option("-s, --sandbox <mode>", "Codex's sandbox policy").choices(POLICIES.sandbox))
    .option("-m, --model <model>", "one that `slipway model list --env NAME` shows", notEmpty)
    .option("--no-model", "use the default model")
    .option("--effort <effort>", "a reasoning effort of that model", notEmpty)
    .option("--no-effort", "use the model's default effort")
    .option("--timeout <time>", "for each run; the default is 1h", seconds(limits.timeoutSeconds))
    .option("--runs-per-day <n>", "further ones wait; the default is 50", wholeNumber(1, limits.runsPerDay))
    .addOption(new Option("--delivers <what>", "a branch, or a draft or ready pull request").choices(deliveries))
    .option(...JSON_FLAG);
}

export function addAutomationCommands(program: Command): void {
  const automations = program
    .command("automation")
    .description("tasks that start on a schedule, a webhook, or a request in a forge or Linear");
  const about = (name: string, description: string): Command =>
    automations.command(name).description(description).argument("<automation>", "its name or id", notEmpty);
  automations
    .command("list")
    .description("list the team's")
    .option(...JSON_FLAG)
    .action(list);
  withSpecFlags(automations.command("add"))
    .description("add one, which runs under your name")
    .argument("<name>", "its name, and its tasks' title", notEmpty)
    .argument(...PROMPT_ARGUMENT)
    .action(add);
  about("show", "show what it does, and its next runs")
    .option(...JSON_FLAG)
    .action(async (name, flags) => show((await find(name)).automation, flags));
  withSpecFlags(about("update", "change what the flags name"))
    .option("--name <name>", "a new name", notEmpty)
    .option("--prompt <prompt>", "a new prompt; - is standard input")
    .action(update);
  for (const [name, paused] of [
    ["pause", true],
    ["resume", false],
  ] as const)
    about(name, paused ? "start no more runs" : "start runs again")
      .option(...JSON_FLAG)
      .action((automation, { json }) => update(automation, { json, paused }));
  about("run", "run it now")
    .option(...JSON_FLAG)
    .action(runNow);
  about("history", "list its runs, the newest first")
    .option("--limit <n>", "how many; the default is 50", wholeNumber(1, limits.keptRuns))
    .option(...JSON_FLAG)
    .action(history);
  about("cancel", "cancel the runs that wait").action(cancel);
  about("secret", "replace its webhook's secret, and print the new one")
    .option(...JSON_FLAG)
    .action(replaceSecret);
  about("delete", "delete it and its history")
    .option(...YES_FLAG)
    .action(remove);
}
