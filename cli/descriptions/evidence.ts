import type { ChangedFile, Edit, Overlap } from "../../protocol/changes.ts";
import type { Check } from "../../protocol/checks.ts";
import type { Delivery, LivePull } from "../../protocol/delivery.ts";
import type { Attempt, Task } from "../../protocol/tasks.ts";
import { ago, count, duration, indented, oneLine, shownPath, table } from "../terminal.ts";
import { describeChanges, describeCheck } from "./tasks.ts";

const ROLES = { test: "a test", checks: "check configuration", workflow: "a CI workflow" };

export function fileTable(files: ChangedFile[]): string {
  const rows = files.map(
    ({ status, path, oldPath, binary, additions, deletions, before, after, role, changesEndings }) => {
      const remarks = [
        role && ROLES[role],
        before && after && before.mode !== after.mode && `mode ${before.mode} to ${after.mode}`,
        changesEndings && "line endings change",
      ];
      const size = binary ? `${count((after ?? before)?.bytes ?? 0)} bytes` : `+${additions} -${deletions}`;
      return [
        status,
        size,
        (oldPath ? `${shownPath(oldPath)} -> ` : "") + shownPath(path),
        remarks.filter(Boolean).join(", "),
      ];
    },
  );
  return table(rows);
}

export function describeReceipt(check: Check): string {
  const { durationMs, tree, failedBefore } = check;
  const facts = [
    durationMs !== null && duration(durationMs),
    tree && `tree ${tree.slice(0, 12)}`,
    failedBefore !== undefined && (failedBefore ? "also failed before the task" : "passed before the task"),
  ].filter(Boolean);
  return describeCheck(check) + (facts.length > 0 ? ` (${facts.join(", ")})` : "");
}

export function editTable(edits: Edit[]): string {
  return table(
    edits.map(({ id, kind, by, at, changes }) => [id, kind, describeChanges(changes), by?.name ?? "", ago(at)]),
  );
}

export function attemptTable(attempts: Attempt[]): string {
  const rows = attempts.map(({ id, status, outcome, model, changes, verdict, durationMs, tokens, dollars }) => [
    id,
    status === "idle" ? outcome : status,
    model,
    describeChanges(changes),
    verdict,
    duration(durationMs),
    count(tokens),
    dollars === null ? "no price" : `$${dollars.toFixed(4)}`,
  ]);
  return table([["ID", "STATUS", "MODEL", "CHANGES", "CHECKS", "TIME", "TOKENS", "COST"], ...rows]);
}

export function deliveredLines({ repositories }: Delivery, branch: string): string[] {
  return repositories.flatMap(({ name, commit, pull }) => [
    `${name}: ${branch} is at ${commit.slice(0, 12)}`,
    ...(pull ? [`Pull request ${pull.number} (${pull.state}): ${pull.url}`] : []),
  ]);
}

export function pullLines({ ci, comments, problem }: LivePull): string[] {
  const said = comments.map(({ author, path, line, verdict, body }) =>
    oneLine(`${author}${path ? `, ${path}:${line ?? "?"}` : ""}${verdict ? ` (${verdict})` : ""}: ${body}`, 400),
  );
  return [
    ...ci.map(({ state, name }) => oneLine(`CI ${state}: ${name}`)),
    ...said,
    ...(problem ? [problem.message] : []),
  ].map(indented);
}

/** What stands between a task and a merge. */
export function obstacleLines({ id, standing, conflicts, unpushed }: Task, overlaps: Overlap[]): string[] {
  const named = (files: string[]): string => oneLine(files.join(", "), 400);
  const lines = [
    unpushed.length > 0 && `Unpushed commits: ${unpushed.length}`,
    standing?.behind && `Commits behind its base: ${standing.behind}`,
    standing?.conflicts.length && `It would conflict with its base in ${named(standing.conflicts)}`,
    conflicts.length > 0 && `What others pushed conflicts in ${named(conflicts)}. Next: slipway task resolve ${id}`,
    ...overlaps.map(
      ({ task, title, files }) => `Task ${task} ("${oneLine(title, 60)}") touches the same lines of ${named(files)}`,
    ),
  ];
  return lines.filter((line) => typeof line === "string");
}
