import type { Command } from "commander";
import type { Task, TaskChange } from "../../protocol/tasks.ts";
import { confirmDeletion, YES_FLAG } from "../confirmation.ts";
import { connect } from "../connection.ts";
import { notEmpty, taskCommand, wholeNumber, wrongUsage } from "../flags.ts";
import {
  afterOf,
  findPlaces,
  type OrderFlags,
  type PlaceFlags,
  placeOf,
  readOutline,
  withOrderFlags,
} from "../outline.ts";
import { print, printJson, progress } from "../terminal.ts";

async function fork(task: string, { turn, json }: { turn?: number; json?: boolean }): Promise<void> {
  const edge = await connect();
  const made = await edge.call("POST /teams/:team/tasks/:task/forks", { ...edge.at(task), body: { turn } });
  if (json) return printJson(made);
  print(made.id);
  progress(`Forked from the end of turn ${made.turn.number}. Next: slipway exec resume ${made.id} "PROMPT"`);
}

async function change(task: string, body: TaskChange): Promise<Task> {
  const edge = await connect();
  return edge.call("PATCH /teams/:team/tasks/:task", { ...edge.at(task), body });
}

async function rename(task: string, title: string): Promise<void> {
  print(`Renamed ${task} to "${(await change(task, { title })).title}".`);
}

async function move(task: string, flags: PlaceFlags & OrderFlags & { directory?: string }): Promise<void> {
  const outline = await readOutline(await connect());
  const body = { ...findPlaces(outline, flags), directory: flags.directory, after: afterOf(flags, (id) => id) };
  if (Object.values(body).every((value) => value === undefined)) {
    throw wrongUsage("No place is named.", "Give --project, --group, --directory, --after or --first.");
  }
  const moved = await change(task, body);
  const directory = moved.directory === "." ? "the repository" : `"${moved.directory}"`;
  print(`Moved ${task}. It is in ${placeOf(outline, moved)}, and works in ${directory}.`);
}

async function setArchived(task: string, archived: boolean): Promise<void> {
  await change(task, { archived });
  print(`${archived ? "Archived" : "Restored"} ${task}.`);
}

async function remove(task: string, { yes }: { yes?: boolean }): Promise<void> {
  const edge = await connect();
  const subject = async (): Promise<string> => `"${(await edge.readTask(task)).title}" and its files`;
  if (!yes) await confirmDeletion("a task", subject, `To put it away instead: slipway task archive ${task}`);
  await edge.call("DELETE /teams/:team/tasks/:task", edge.at(task));
  print(`Deleted ${task}.`);
}

/** The `task` commands that copy a task, name it, move it and put it away. */
export function addLifeCycleCommands(tasks: Command): void {
  taskCommand(tasks, "fork")
    .description("copy a task's conversation and files as of a turn's end, and print the new task's id")
    .option("--turn <n>", "the turn, from 1; the default is the newest that has ended", wholeNumber(1))
    .option("--json", "print JSON")
    .action(fork);
  taskCommand(tasks, "rename").description("change a task's title").argument("<title>", "the new title").action(rename);
  withOrderFlags(taskCommand(tasks, "move"), "task")
    .description("move a task to a project, a group, a directory or another place in its list")
    .option("--project <project>", "into this project, whose first directory it takes", notEmpty)
    .option("--no-project", "out of its project")
    .option("--group <group>", "into this group, outside any project", notEmpty)
    .option("--no-group", "out of its group")
    .option("-C, --directory <path>", "where later turns work, from the repository", notEmpty)
    .action(move);
  taskCommand(tasks, "archive")
    .description("take an idle task off the list")
    .action((task: string) => setArchived(task, true));
  taskCommand(tasks, "restore")
    .description("bring an archived task back")
    .action((task: string) => setArchived(task, false));
  taskCommand(tasks, "delete")
    .description("delete a task for good, with its files")
    .option(...YES_FLAG)
    .action(remove);
}
