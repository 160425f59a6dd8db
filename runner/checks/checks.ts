import type { Check } from "../../protocol/checks.ts";
import { withDefaults } from "../../protocol/environment-defaults.ts";
import { limits } from "../../protocol/limits.ts";
import { skipped } from "../../protocol/verdict.ts";
import { describeSeconds } from "../failures.ts";
import { runConfined, type TenantJob } from "../snapshots/confined-job.ts";
import type { Workspace } from "../snapshots/workspace.ts";

type Kind = "check" | "maintenance";

/** Hears of one command after another: into a turn's entries, or a build's log. */
export type Observer = {
  warn(text: string): void;
  begin(check: Check, kind: Kind): void;
  write(text: string): void;
  end(check: Check, kind: Kind): void;
};

type Command = { command: string; script: TenantJob["script"]; seconds: number; kind: Kind };

/** Runs checks, after maintenance and beside its services. */
export async function runChecks(
  workspace: Workspace,
  commands: string[],
  signal: AbortSignal,
  observer: Observer,
): Promise<void> {
  await maintain(workspace, signal, observer);
  for (const warning of await workspace.services.start(signal)) observer.warn(warning);
  for (const command of commands) {
    const script: Command["script"] = ["check.sh", workspace.repository, command];
    await observe(workspace, { command, script, seconds: limits.checkMs / 1000, kind: "check" }, signal, observer);
  }
}

/** Brings what setup installed up to lock files that have changed since. It has a task's network, and no setup secret. */
export async function maintain(workspace: Workspace, signal: AbortSignal, observer: Observer): Promise<void> {
  const { setup, maintenance, buildSeconds: seconds } = withDefaults(workspace.build.spec);
  const changed = [...workspace.changedLockFiles].join(", ");
  if (!changed) return;
  if (maintenance.trim()) {
    workspace.give("maintenance.sh", maintenance);
    const script: Command["script"] = ["setup.sh", workspace.repository, "maintenance"];
    await observe(workspace, { command: changed, script, seconds, kind: "maintenance" }, signal, observer);
  } else if (workspace.build.untrusted) {
    observer.warn(`${changed} changed in a fork, so nothing is installed for that.`);
  } else if (setup.trim()) {
    observer.warn(`${changed} changed after the environment was built, and it has no maintenance script to catch up.`);
  }
  workspace.changedLockFiles.clear();
}

async function observe(
  workspace: Workspace,
  { command, script, seconds, kind }: Command,
  signal: AbortSignal,
  observer: Observer,
): Promise<void> {
  observer.begin({ ...skipped(command), status: "running" }, kind);
  const timeLimit = AbortSignal.timeout(seconds * 1000);
  const started = performance.now();
  const job = {
    script,
    signal: AbortSignal.any([signal, timeLimit]),
    onOutput: (text: string) => observer.write(text),
  };
  const exitCode = await runConfined(workspace, job).then(
    ({ status, limit }) => {
      if (limit) observer.write(`\n[${limit.message}]\n`);
      return status;
    },
    (error) => {
      if (!timeLimit.aborted) throw error;
      observer.write(`\n[It was ended after ${describeSeconds(seconds)}.]\n`);
      return null;
    },
  );
  const durationMs = Math.round(performance.now() - started);
  observer.end({ command, status: exitCode === 0 ? "passed" : "failed", exitCode, durationMs }, kind);
}
