import { type Command, Option } from "commander";
import { SlipwayError } from "../../protocol/errors.ts";
import type { ModelChoice, TaskSettings } from "../../protocol/settings.ts";
import { Connection } from "../connection.ts";
import { modelTable, settingsRows } from "../descriptions/settings.ts";
import { startsTurn } from "../exec/report.ts";
import { notEmpty, taskCommand } from "../flags.ts";
import { type SettingsFlags, settingsChange, withSettingsFlags } from "../settings-flags.ts";
import { print, printJson, progress, table } from "../terminal.ts";

function printSettings(settings: TaskSettings, json: boolean | undefined): void {
  if (json) printJson(settings);
  else print(table(settingsRows(settings)));
}

async function show(task: string, { json }: { json?: boolean }): Promise<void> {
  printSettings((await new Connection().readTask(task)).settings, json);
}

async function set(task: string, flags: SettingsFlags & { json?: boolean }, command: Command): Promise<void> {
  const edge = new Connection();
  const settings = settingsChange(flags, (await edge.readTask(task)).settings.permissions);
  if (!settings) command.error("error: name at least one setting to change");
  const changed = await edge.call("PATCH /teams/:team/tasks/:task", { ...edge.at(task), body: { settings } });
  printSettings(changed.settings, flags.json);
  if (changed.status !== "idle") progress(`Turn ${changed.turn.number} keeps its settings. These hold from the next.`);
}

async function modelsOf(task: string | undefined, environment: string | undefined): Promise<ModelChoice[]> {
  const edge = new Connection();
  if (task) return (await edge.call("GET /teams/:team/tasks/:task/models", edge.at(task))).models;
  if (!environment) {
    throw new SlipwayError("invalid_request", "No task or environment is named.", "Give a task's id, or --env NAME.");
  }
  const { published } = await edge.call("GET /teams/:team/environments/:environment", { team: edge.team, environment });
  if (published) return published.models;
  throw new SlipwayError("not_published", `${environment} has no published build.`, "Build and publish it first.");
}

async function listModels(task: string | undefined, { env, json }: { env?: string; json?: boolean }): Promise<void> {
  const models = await modelsOf(task, env);
  if (json) return printJson({ models });
  print(modelTable(models));
}

export function addSettingsCommands(program: Command): void {
  const settings = program.command("settings").description("a task's permissions, model, effort and plan mode");
  taskCommand(settings, "show")
    .description("show the settings of the next turn")
    .option("--json", "print JSON")
    .action(show);
  withSettingsFlags(taskCommand(settings, "set"))
    .description("change the named settings, from the next turn on")
    .option("--json", "print JSON")
    .action(set);
  program
    .command("model")
    .description("the models that Codex offers")
    .command("list")
    .description("list the models and efforts of a task, or of an environment's new tasks")
    .argument("[task]", "the task's id", notEmpty)
    .addOption(new Option("--env <name>", "the published environment, if no task is named").env("SLIPWAY_ENV"))
    .option("--json", "print JSON")
    .action(listModels);
  const plan = program.command("plan").description("act on what a turn in plan mode proposed");
  startsTurn(
    taskCommand(plan, "accept").description("leave plan mode and implement the plan"),
    "POST /teams/:team/tasks/:task/plan/accept",
  );
}
