import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Task, TaskChange } from "../../protocol/tasks.ts";
import { Connection } from "../connection.ts";
import { taskCommand, wholeNumber } from "../flags.ts";
import { oneLine, print, printJson, progress } from "../terminal.ts";

async function fork(task: string, { turn, json }: { turn?: number; json?: boolean }): Promise<void> {
  const edge = new Connection();
  const made = await edge.call("POST /teams/:team/tasks/:task/forks", { ...edge.at(task), body: { turn } });
  if (json) return printJson(made);
  print(made.id);
  progress(`Forked from the end of turn ${made.turn.number}. Next: slipway exec resume ${made.id} "PROMPT"`);
}

function change(task: string, body: TaskChange): Promise<Task> {
  const edge = new Connection();
  return edge.call("PATCH /teams/:team/tasks/:task", { ...edge.at(task), body });
}

async function rename(task: string, title: string): Promise<void> {
  print(`Renamed ${task} to "${(await change(task, { title })).title}".`);
}

async function setArchived(task: string, archived: boolean): Promise<void> {
  await change(task, { archived });
  print(`${archived ? "Archived" : "Restored"} ${task}.`);
}

async function confirmDeletion(edge: Connection, task: string): Promise<void> {
  if (!process.stdin.isTTY) {
    throw new SlipwayError("invalid_request", "Deleting a task cannot be undone.", "Add --yes to confirm.");
  }
  const { title } = await edge.readTask(task);
  using keyboard = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D reject the question, and mean no.
  const reply = await keyboard.question(`Delete "${oneLine(title)}" and its files for good? [y/N] `).catch(() => "");
  if (/^y(es)?$/i.test(reply.trim())) return;
  throw new SlipwayError("stopped", "Nothing was deleted.", `To put it away instead: slipway task archive ${task}`);
}

async function remove(task: string, { yes }: { yes?: boolean }): Promise<void> {
  const edge = new Connection();
  if (!yes) await confirmDeletion(edge, task);
  await edge.call("DELETE /teams/:team/tasks/:task", edge.at(task));
  print(`Deleted ${task}.`);
}

/** The `task` commands that copy a task, name it and put it away. */
export function addLifeCycleCommands(tasks: Command): void {
  taskCommand(tasks, "fork")
    .description("copy a task's conversation and files as of a turn's end, and print the new task's id")
    .option("--turn <n>", "the turn, from 1; the default is the newest that has ended", wholeNumber(1))
    .option("--json", "print JSON")
    .action(fork);
  taskCommand(tasks, "rename").description("change a task's title").argument("<title>", "the new title").action(rename);
  taskCommand(tasks, "archive")
    .description("take an idle task off the list")
    .action((task: string) => setArchived(task, true));
  taskCommand(tasks, "restore")
    .description("bring an archived task back")
    .action((task: string) => setArchived(task, false));
  taskCommand(tasks, "delete")
    .description("delete a task for good, with its files")
    .option("-y, --yes", "do not ask")
    .action(remove);
}
