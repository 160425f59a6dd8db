import type { Changes } from "../protocol/changes.ts";
import type { Base, Environment } from "../protocol/environments.ts";
import type { Check, TaskDetail, TaskSummary, Turn } from "../protocol/tasks.ts";
import { duration, oneLine, table } from "./terminal.ts";

// How environments, tasks and turns read in a terminal.

export const SCRIPTED = "scripted model";

export function labelled(environment: string, scriptedModel: boolean): string {
  return scriptedModel ? `${environment} (${SCRIPTED})` : environment;
}

function ago(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / (24 * 60))} days ago`;
}

export function describeBase({ branch, commit }: Base): string {
  return commit ? `${branch} at ${commit.slice(0, 10)}` : `${branch}, which has no commit yet`;
}

export function describeChanges(changes: Pick<Changes, "files" | "additions" | "deletions"> | null): string {
  if (!changes) return "no changes";
  return `${changes.files} ${changes.files === 1 ? "file" : "files"} +${changes.additions} -${changes.deletions}`;
}

export function describeCheck({ status, command, exitCode }: Check): string {
  return `Check ${status}${status === "failed" && exitCode !== null ? ` (exit ${exitCode})` : ""}: ${oneLine(command)}`;
}

export function describeTurn({ number, status, startedAt, endedAt, changes }: Turn): string {
  if (endedAt === null) return `Turn ${number} is running.`;
  return `Turn ${number} ${status} after ${duration(endedAt - startedAt)}: ${describeChanges(changes)}.`;
}

/** An idle task is known by how its last turn ended. */
function stateOf(task: TaskSummary): string {
  return task.status === "idle" ? task.outcome : task.status;
}

export function environmentTable(environments: Environment[]): string {
  const rows = environments.map(({ name, draft, draftBuilt, newestBuild, published, standby }) => [
    labelled(name, published?.scriptedModel ?? draft.scriptedModel),
    published ? `build ${published.number}` : "no",
    newestBuild ? `${newestBuild.number} ${newestBuild.status}${draftBuilt ? "" : "; draft changed since"}` : "none",
    standby?.status ?? "none",
    draft.repositories.map(({ url }) => url).join(", "),
  ]);
  return table([["NAME", "PUBLISHED", "NEWEST BUILD", "STANDBY", "REPOSITORY"], ...rows]);
}

export function taskTable(tasks: TaskSummary[]): string {
  const rows = tasks.map((task) => [
    task.id,
    stateOf(task),
    labelled(task.environment, task.scriptedModel),
    describeChanges(task.changed),
    ago(task.updatedAt),
    oneLine(task.title, 60),
  ]);
  return table([["ID", "STATUS", "ENVIRONMENT", "CHANGES", "ACTIVE", "TITLE"], ...rows]);
}

function turnLines(turn: Turn): string[] {
  const files = (turn.changes?.preview ?? []).map((file) => `${file.status} ${oneLine(file.path)}`);
  const unlisted = (turn.changes?.files ?? 0) - files.length;
  const details = [
    ...(turn.problem ? [turn.problem.message, turn.problem.hint] : []),
    ...files,
    ...(unlisted > 0 ? [`and ${unlisted} more`] : []),
    ...turn.checks.map(describeCheck),
  ];
  return ["", describeTurn(turn), ...details.map((detail) => detail.replace(/^/gm, "  "))];
}

export function describeTask(task: TaskDetail): string {
  const facts = table([
    ["Task", task.id],
    ["Status", task.waitingFor ? `${task.status}: ${task.waitingFor}` : task.status],
    ["Environment", `${labelled(task.environment, task.scriptedModel)}, build ${task.build}`],
    ...(task.base ? [["Started from", describeBase(task.base)]] : []),
    ["Branch", task.branch],
    ["Changes", describeChanges(task.changes)],
    ["Created", `${ago(task.createdAt)} by ${task.createdBy.name}`],
  ]);
  return [oneLine(task.title), "", facts, ...task.turns.flatMap(turnLines)].join("\n");
}
