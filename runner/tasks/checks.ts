import type { Base } from "../../protocol/environments.ts";
import { limits } from "../../protocol/limits.ts";
import type { Check } from "../../protocol/tasks.ts";
import { restoreCheckpoint } from "../git/checkpoints.ts";
import { waysOut } from "../sandbox/ways-out.ts";
import { runConfined } from "../snapshots/confined-job.ts";
import { openWorkspace } from "../snapshots/snapshots.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import type { TurnEntries } from "./turn-entries.ts";

const KEPT_OUTPUT_CHARACTERS = 4_000_000;

export const skipped = (command: string): Check => ({ command, status: "skipped", exitCode: null, durationMs: null });

export type CheckRequest = { source: Workspace; base: Base; tree: string; entries: TurnEntries; signal: AbortSignal };

/** Runs the environment's checks on the snapshot plus a checkpoint, so that nothing else the agent did takes part. */
export async function* runChecks({ source, base, tree, entries, signal }: CheckRequest): AsyncGenerator<Check> {
  const { site, build } = source;
  if (build.spec.checks.length === 0) return;
  const workspace = await openWorkspace(site, build);
  try {
    await restoreCheckpoint(workspace, base, source, tree, signal);
    for (const [index, command] of build.spec.checks.entries())
      yield await runCheck(workspace, command, `check/${index}`, entries, signal);
  } finally {
    void workspace.discard();
  }
}

async function runCheck(
  workspace: Workspace,
  command: string,
  key: string,
  entries: TurnEntries,
  signal: AbortSignal,
): Promise<Check> {
  const { site, build } = workspace;
  entries.put(key, { text: "", body: { kind: "check", check: { ...skipped(command), status: "running" } } }, "open");
  const timeLimit = AbortSignal.timeout(limits.checkMs);
  const started = performance.now();
  let output = "";
  let isCut = false;
  const exitCode = await runConfined(workspace, {
    script: ["check.sh", workspace.repository, command],
    ...workspace.world,
    doors: waysOut(site.network, {
      hosts: build.spec.allowedHosts,
      onBlocked: ({ message }) => entries.notice("warning", message),
    }),
    signal: AbortSignal.any([signal, timeLimit]),
    onOutput(text) {
      entries.append(key, text);
      output += text;
      if (output.length <= 2 * KEPT_OUTPUT_CHARACTERS) return;
      output = output.slice(-KEPT_OUTPUT_CHARACTERS);
      isCut = true;
    },
  }).then(
    ({ status, limit }) => {
      if (limit) output += `\n[${limit.message}]\n`;
      return status;
    },
    (error) => {
      if (!timeLimit.aborted) throw error;
      output += `\n[The check was ended after ${limits.checkMs / 60_000} minutes.]\n`;
      return null;
    },
  );
  const check: Check = {
    command,
    status: exitCode === 0 ? "passed" : "failed",
    exitCode,
    durationMs: Math.round(performance.now() - started),
  };
  entries.put(
    key,
    { text: isCut ? `[The start of the output is left out.]\n${output}` : output, body: { kind: "check", check } },
    "done",
  );
  return check;
}
