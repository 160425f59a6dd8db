import type { AuditAction } from "../../protocol/audit.ts";
import type { Pushed } from "../../protocol/delivery.ts";
import { type AuditNote, noteOf } from "../audit/log.ts";
import type { TaskCommand, TaskState } from "./machine/state.ts";

type Task = TaskState["task"];

function describe(command: TaskCommand, before: Task, after: Task): [AuditAction, string] | undefined {
  if (before.shared !== after.shared) return [after.shared ? "taskShared" : "taskUnshared", after.title];
  if (before.owner.id !== after.owner.id) return ["taskTakenOver", `${after.title}, from ${before.owner.name}`];
  if (command.type === "delete") return ["taskDeleted", after.title];
  if (command.type !== "answer") return undefined;
  const request = before.requests.find(({ id }) => id === command.request);
  const choice = request?.choices.find(({ id }) => id === command.answer.choice);
  if (!request || request.type === "questions") return undefined;
  return ["requestAnswered", `${choice?.label}: ${request.code ?? request.title}`];
}

/** What the audit log gets for a command that was carried out. Admins read it, so it tells nothing of a private task. */
export function auditNoteOf(command: TaskCommand, before: Task, after: Task): AuditNote | undefined {
  const [action, subject = ""] = describe(command, before, after) ?? [];
  if (!action) return undefined;
  const wasSeen = before.shared || after.shared;
  const note = noteOf({ person: command.author, address: command.address ?? null }, action, wasSeen ? subject : "");
  return { ...note, key: command.id, task: wasSeen ? after.id : null };
}

/** What has left for a remote is no secret, whoever may see the task. */
export function pushNoteOf({ task, shipment }: TaskState, repositories: Pushed["repositories"]): AuditNote | undefined {
  if (!shipment) return undefined;
  const commits = repositories.map(({ name, commit }) => `${name} at ${commit.slice(0, 12)}`).join(", ");
  const subject = `${task.branch}: ${commits}${shipment.confirmsWorkflows ? "; workflow changes confirmed" : ""}`;
  const note = noteOf({ person: shipment.author, address: shipment.address }, "taskPushed", subject);
  return { ...note, key: shipment.id, task: task.shared ? task.id : null };
}
