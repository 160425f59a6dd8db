import { tokensOf } from "../../protocol/costs.ts";
import type { Turn } from "../../protocol/tasks.ts";
import type { ResultRow } from "./object-tables.ts";

const COMMAND_CHARACTERS = 200;

export type Judged = Pick<Turn, "problem" | "checks" | "usage" | "startedAt" | "endedAt">;
export type Judgement = Pick<ResultRow, "status" | "problem" | "durationMs" | "tokens">;

function verdictOf({ problem, checks }: Judged, commands: string[]): Pick<Judgement, "status" | "problem"> {
  if (problem) return { status: problem.code === "stopped" ? "cancelled" : "failed", problem };
  // A receipt's status goes stale when somebody edits the files afterwards, and its exit status does not.
  const unmet = commands.find(
    (wanted) => !checks.some(({ command, exitCode }) => command === wanted && exitCode === 0),
  );
  if (unmet === undefined) return { status: "passed", problem: null };
  const how = checks.some(({ command }) => command === unmet) ? "failed" : "did not run";
  const message = `A check ${how}: ${unmet.slice(0, COMMAND_CHARACTERS).toWellFormed()}`;
  return { status: "failed", problem: { code: "check_failed", message, hint: "Open the task to see why." } };
}

/** What a case's turns come to. The `last` of them has the receipts. */
export function judge(earlier: Judged[], last: Judged, commands: string[]): Judgement {
  const turns = [...earlier, last];
  return {
    ...verdictOf(last, commands),
    durationMs: turns.reduce((sum, { startedAt, endedAt }) => sum + (endedAt ?? startedAt) - startedAt, 0),
    tokens: turns.reduce((sum, { usage }) => sum + (usage ? tokensOf(usage) : 0), 0),
  };
}
