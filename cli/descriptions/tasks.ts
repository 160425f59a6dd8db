import type { Changes } from "../../protocol/changes.ts";
import type { Check } from "../../protocol/checks.ts";
import type { EntryBody } from "../../protocol/journal.ts";
import type { TaskSummary, Turn } from "../../protocol/tasks.ts";
import { ago, duration, oneLine, table } from "../terminal.ts";
import { labelled } from "./environments.ts";

type MessageBody = Extract<EntryBody, { kind: "message" }>;

export function describeChanges(changes: Pick<Changes, "files" | "additions" | "deletions"> | null): string {
  if (!changes) return "no changes";
  return `${changes.files} ${changes.files === 1 ? "file" : "files"} +${changes.additions} -${changes.deletions}`;
}

export function describeCheck({ status, command, exitCode }: Check, subject = "Check"): string {
  return `${subject} ${status}${status === "failed" && exitCode !== null ? ` (exit ${exitCode})` : ""}: ${oneLine(command)}`;
}

export function describeTurn({ number, status, startedAt, endedAt, changes }: Turn): string {
  if (endedAt === null) return `Turn ${number} is running.`;
  return `Turn ${number} ${status} after ${duration(endedAt - startedAt)}: ${describeChanges(changes)}.`;
}

export function describeMessage({ action, author, mentions = [] }: MessageBody, text: string): string {
  if (action === "call") return oneLine(`A voice call with ${author.name}`);
  const to = mentions.length > 0 ? ` to ${mentions.map(({ name }) => name).join(", ")}` : "";
  const manner = action === "prompt" ? "" : ` (${action})`;
  return oneLine(`From ${author.name}${to}${manner}${text && ": "}${text}`);
}

export function describePause({ problem, until }: NonNullable<TaskSummary["pause"]>): string {
  const time = new Date(until).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" });
  return `${oneLine(problem.message, 300)} The task goes on by itself on ${time}.`;
}

/** An idle task is known by how its last turn ended. */
export function stateOf(task: TaskSummary): string {
  if (task.pause) return "paused";
  if (task.isOnlyOpened && task.outcome === "completed") return "opened";
  return task.status === "idle" ? task.outcome : task.status;
}

export function taskTable(tasks: TaskSummary[]): string {
  const rows = tasks.map((task) => [
    task.id,
    stateOf(task),
    labelled(task.environment, task.scriptedModel),
    describeChanges(task.changed),
    task.verdict,
    ago(task.updatedAt),
    task.shared ? "shared" : "private",
    oneLine(task.owner.name, 24),
    oneLine(task.assignee?.name ?? "", 24),
    oneLine(task.title, 60),
  ]);
  return table([
    ["ID", "STATUS", "ENVIRONMENT", "CHANGES", "CHECKS", "ACTIVE", "SHARING", "OWNER", "ASSIGNEE", "TITLE"],
    ...rows,
  ]);
}
