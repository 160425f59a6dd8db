import type { BuildReport } from "../../protocol/build-report.ts";
import type { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import type { Problem } from "../../protocol/errors.ts";
import { ruleFor } from "../../protocol/hosts.ts";
import { limits } from "../../protocol/limits.ts";
import { skipped } from "../../protocol/verdict.ts";
import type { Mask } from "../values/mask.ts";

/** Adds what is left to do, and takes the secrets out of all that setup could have put them into. */
export function finishReport(
  report: BuildReport,
  spec: EnvironmentSpec,
  problem: Problem | null,
  mask: Mask,
): BuildReport {
  const lines = (texts: string[]): string[] =>
    texts.slice(0, limits.reportRows).map((text) => mask.hide(text).slice(0, 1000));
  const hosts = report.hosts.map((row) => ({ ...row, host: mask.hide(row.host).slice(0, 253) }));
  const blocked = hosts.filter(({ reason }) => reason !== null).map(ruleFor);
  const unfinished = [
    problem?.message,
    ...report.unfinished,
    ...report.checks.map(({ command, status }) => status === "failed" && `A check fails: ${command}`),
    blocked.length > 0 && `The network policy blocked ${blocked.join(", ")}.`,
    report.changedFiles.length > 0 && "Setup changed tracked files, so every task starts with those changes.",
    spec.checks.length === 0 && "There are no checks, so nothing verifies a task's work.",
  ];
  return {
    ...report,
    hosts,
    commands: report.commands.map((row) => ({ ...row, command: mask.hide(row.command).slice(0, 1000) })),
    checks: spec.checks.map((command, index) => report.checks[index] ?? skipped(command)),
    changedFiles: lines(report.changedFiles),
    unfinished: lines(unfinished.filter((text) => typeof text === "string")),
  };
}
