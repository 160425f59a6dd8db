import type { Case, CaseResult, CaseRun, CaseRunSummary, CaseSummary, Conditions } from "../../protocol/cases.ts";
import { ago, count, duration, indented, oneLine, table } from "../terminal.ts";
import { describeBase } from "./environments.ts";

const describeStart = ({ branch, commit }: CaseSummary): string =>
  branch && commit ? describeBase({ branch, commit }) : "the build's files";

export function caseTable(cases: CaseSummary[]): string {
  const rows = cases.map((each) => [
    each.id,
    oneLine(each.name, 60),
    describeStart(each),
    oneLine(each.checks.join("; "), 60),
    `${ago(each.createdAt)} by ${each.savedBy.name}`,
  ]);
  return table([["ID", "NAME", "FROM", "CHECKS", "SAVED"], ...rows]);
}

export function describeCase(saved: Case): string {
  const { id, name, environment, directory, attachments, references = [], checks, task, savedBy, prompt } = saved;
  const rows = [
    ["Case", `${name} (${id})`],
    ["Environment", environment],
    ["From", describeStart(saved)],
    ["Directory", directory],
    ["Attachments", attachments.map((each) => each.name).join(", ")],
    ["References", references.map((to) => ("path" in to ? to.path : to.name)).join(", ")],
    ["Saved", `by ${savedBy.name}, from the task ${task}`],
  ].filter(([, value]) => value);
  return `${table(rows)}\n\nChecks\n${indented(checks.join("\n"))}\n\nPrompt\n${indented(prompt)}`;
}

function describeConditions({ build, model, effort, skills }: Conditions): string {
  const skillSet = skills && (skills.length > 0 ? `only the skills ${skills.join(", ")}` : "no skills");
  return [`build ${build}`, model, effort && `${effort} effort`, skillSet].filter(Boolean).join(", ");
}

function describeCounts({ counts }: CaseRunSummary): string {
  const changes = (["regressed", "fixed", "same", "new"] as const).filter((change) => counts[change] > 0);
  return [`${counts.passed} of ${counts.cases} passed`, ...changes.map((each) => `${counts[each]} ${each}`)].join(", ");
}

export function caseRunTable(runs: CaseRunSummary[]): string {
  const rows = runs.map((run) => [
    String(run.number),
    run.status,
    describeConditions(run),
    describeCounts(run),
    run.publication ?? "",
    `${ago(run.createdAt)} by ${run.startedBy.name}`,
  ]);
  return table([["RUN", "STATUS", "ON", "CASES", "PUBLICATION", "STARTED"], ...rows]);
}

function figure({ before, ...now }: CaseResult, part: "durationMs" | "tokens"): string {
  const format = part === "tokens" ? count : duration;
  const [value, earlier = null] = [now[part], before?.[part]];
  if (value === null) return "";
  return earlier === null ? format(value) : `${format(value)} (was ${format(earlier)})`;
}

export function describeCaseRun(run: CaseRun): string {
  const { number, status, against, results } = run;
  const yardstick = against ? `\nAgainst run ${against.number}, on ${describeConditions(against)}` : "";
  const rows = results.map((result) => [
    oneLine(result.name, 60),
    result.status,
    result.change ?? "",
    figure(result, "durationMs"),
    figure(result, "tokens"),
    result.task ?? "",
  ]);
  const remarks = results.flatMap(({ name, problem, warnings }) =>
    [...(problem ? [problem.message] : []), ...warnings].map((text) => `${oneLine(name, 60)}: ${oneLine(text, 400)}`),
  );
  return [
    `Run ${number}, on ${describeConditions(run)}: ${status}${yardstick}`,
    table([["CASE", "RESULT", "CHANGE", "TIME", "TOKENS", "TASK"], ...rows]),
    remarks.join("\n"),
    `${describeCounts(run)}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
