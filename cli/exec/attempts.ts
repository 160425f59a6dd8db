import { SlipwayError } from "../../protocol/errors.ts";
import type { NewTask } from "../../protocol/tasks.ts";
import type { Connection } from "../connection.ts";
import { attemptTable } from "../descriptions/evidence.ts";
import { print, printJson, progress } from "../terminal.ts";
import { tellQuietly } from "./report.ts";

export type AttemptFlags = { attempts?: number; attemptModel?: string[] };

/** Models that are named take turns. */
export function attemptsOf({ attemptModel: models = [], attempts = models.length }: AttemptFlags): NewTask["attempts"] {
  const count = Math.max(attempts, models.length);
  if (count === 0) return undefined;
  return Array.from({ length: count }, (_, index) =>
    models.length > 0 ? { model: models[index % models.length] } : {},
  );
}

/** Waits for every attempt's first turn, and compares them. Throws if none completed. */
export async function reportAttempts(edge: Connection, tasks: string[], json: boolean | undefined): Promise<void> {
  const outcomes = await Promise.allSettled(tasks.map((task) => tellQuietly({ edge, task, turn: 1 })));
  for (const outcome of outcomes) if (outcome.status === "rejected") progress(outcome.reason.message);
  const listed = await edge.call("GET /teams/:team/tasks/:task/attempts", edge.at(tasks[0] ?? ""));
  if (json) printJson(listed, 0);
  else print(attemptTable(listed.attempts));
  if (outcomes.every(({ status }) => status === "rejected"))
    throw new SlipwayError("codex_failed", "No attempt completed.", "`slipway task show` tells why for each.");
}
