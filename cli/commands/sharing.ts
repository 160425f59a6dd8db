import type { Command } from "commander";
import { connect } from "../connection.ts";
import { notEmpty, taskCommand, wrongUsage } from "../flags.ts";
import { findMember, PERSON_HELP } from "../people.ts";
import { print, progress } from "../terminal.ts";

const HANDOVER =
  "Its terminals close, and its sandbox restarts after the running turn. Its files stay, and may hold traces of personal values.";

async function setShared(task: string, shared: boolean): Promise<void> {
  const edge = await connect();
  const before = await edge.readTask(task);
  await edge.call("PUT /teams/:team/tasks/:task/sharing", { ...edge.at(task), body: { shared } });
  print(shared ? `${task} is shared with the team: ${edge.pageOf(task)}` : `${task} is private.`);
  if (shared && !before.shared) progress(HANDOVER);
}

async function takeOver(task: string): Promise<void> {
  const edge = await connect();
  const { owner: before } = await edge.readTask(task);
  const { owner } = await edge.call("POST /teams/:team/tasks/:task/take-over", edge.at(task));
  if (owner.id === before.id) return print(`${task} is yours already.`);
  print(`Took ${task} over from ${before.name}.`);
  progress(HANDOVER);
}

async function assign(
  task: string,
  given: string | undefined,
  { nobody = false }: { nobody?: boolean },
): Promise<void> {
  if (nobody === (given !== undefined)) {
    throw wrongUsage("Give either a person or --nobody.", "`slipway member list` shows the members.");
  }
  const edge = await connect();
  const body = { person: given === undefined ? null : (await findMember(edge, given)).id };
  const { assignee } = await edge.call("PUT /teams/:team/tasks/:task/assignee", { ...edge.at(task), body });
  print(`${task} is assigned to ${assignee?.name ?? "nobody"}.`);
}

/** The `task` commands that decide who sees a task, and whose it is. */
export function addSharingCommands(tasks: Command): void {
  taskCommand(tasks, "share")
    .description("let the team see and work on your task")
    .action((task: string) => setShared(task, true));
  taskCommand(tasks, "unshare")
    .description("make your task private")
    .action((task: string) => setShared(task, false));
  taskCommand(tasks, "take-over").description("become a shared task's owner").action(takeOver);
  taskCommand(tasks, "assign")
    .description("assign a task, which puts it into that member's inbox")
    .argument("[person]", PERSON_HELP, notEmpty)
    .option("--nobody", "take the assignment back")
    .action(assign);
}
