import { type CaseResult, type CaseRun, type CaseRunSummary, CaseTry, type Change } from "../../protocol/cases.ts";
import type { ResultRow, RunRow } from "./object-tables.ts";

// A run as a table against the last one.

export type Compared = Pick<ResultRow, "status" | "revision" | "before">;

const isJudged = ({ status }: Pick<CaseTry, "status">): boolean => status === "passed" || status === "failed";

function comparable({ before, revision }: Compared): CaseTry | null {
  return before && isJudged(before) && before.revision === revision ? before : null;
}

function changeOf(result: Compared): Change | null {
  if (!isJudged(result)) return null;
  const before = comparable(result);
  if (!before) return "new";
  if (before.status === result.status) return "same";
  return result.status === "passed" ? "fixed" : "regressed";
}

function publicationOf({ held, status, problem }: RunRow): CaseRun["publication"] {
  if (!held) return null;
  if (status === "waiting" || status === "running") return "waiting";
  return status === "passed" && !problem ? "published" : "withheld";
}

export function summarise(run: RunRow, results: Compared[]): CaseRunSummary {
  const { number, conditions, status, startedBy, problem, against, createdAt, endedAt } = run;
  const counts = { cases: results.length, passed: 0, failed: 0, regressed: 0, fixed: 0, same: 0, new: 0 };
  for (const result of results) {
    const change = changeOf(result);
    if (!change) continue;
    counts[change] += 1;
    counts[result.status === "passed" ? "passed" : "failed"] += 1;
  }
  const publication = publicationOf(run);
  return { number, ...conditions, status, startedBy, publication, problem, against, counts, createdAt, endedAt };
}

function describeResult(row: ResultRow): CaseResult {
  const { name, problem, warnings } = row;
  const before = CaseTry.nullable().parse(comparable(row));
  return { case: row.case, name, ...CaseTry.parse(row), problem, warnings, before, change: changeOf(row) };
}

function rankOf({ status, change }: CaseResult): number {
  return [change === "regressed", status === "failed", change === "fixed", true].indexOf(true);
}

export function tabulate(run: RunRow, rows: ResultRow[]): CaseRun {
  const results = rows.map(describeResult).sort((one, other) => rankOf(one) - rankOf(other));
  return { ...summarise(run, rows), results };
}
