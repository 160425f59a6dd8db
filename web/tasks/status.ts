import type { TaskStatus, TaskSummary, TurnStatus } from "../../protocol/tasks.ts";
import type { Status } from "../ui/status.tsx";

const BUSY: Record<Exclude<TaskStatus, "idle">, Status> = {
  queued: { tone: "pending", label: "Queued" },
  starting: { tone: "active", label: "Starting" },
  running: { tone: "active", label: "Working" },
  waiting: { tone: "attention", label: "Needs you" },
  stopping: { tone: "active", label: "Stopping" },
};

export const OUTCOMES: Record<TurnStatus, Status> = {
  running: BUSY.running,
  completed: { tone: "good", label: "Completed" },
  failed: { tone: "bad", label: "Failed" },
  interrupted: { tone: "stopped", label: "Interrupted" },
};

export function statusOfTask({ status, outcome, pause }: TaskSummary): Status {
  if (pause) return { tone: "paused", label: "Paused" };
  return status === "idle" ? OUTCOMES[outcome] : BUSY[status];
}
