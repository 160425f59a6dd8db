import type { TaskStatus, TaskSummary, TurnStatus } from "../../protocol/tasks.ts";
import type { Status } from "../ui/status.tsx";

const BUSY: Record<Exclude<TaskStatus, "idle">, Status> = {
  queued: { tone: "pending", label: "Queued" },
  starting: { tone: "active", label: "Starting" },
  running: { tone: "active", label: "Working" },
  waiting: { tone: "attention", label: "Waiting for you" },
  stopping: { tone: "active", label: "Stopping" },
};

const OUTCOMES: Record<TurnStatus, Status> = {
  running: BUSY.running,
  completed: { tone: "good", label: "Completed" },
  failed: { tone: "bad", label: "Failed" },
  interrupted: { tone: "stopped", label: "Interrupted" },
};

export function statusOfTask({ status, outcome }: TaskSummary): Status {
  return status === "idle" ? OUTCOMES[outcome] : BUSY[status];
}
