import type { Check } from "../../protocol/checks.ts";
import type { Base } from "../../protocol/environments.ts";
import { type Observer, runChecks } from "../checks/checks.ts";
import { restoreCheckpoint } from "../git/checkpoints.ts";
import { openWorkspace } from "../snapshots/snapshots.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import type { TurnEntries } from "./turn-entries.ts";

const KEPT_OUTPUT_CHARACTERS = 4_000_000;

/** Gives each command an entry. `onCheck` hears of the checks that have ended. */
export function intoEntries(entries: TurnEntries, onCheck: (check: Check) => void = () => {}): Observer {
  let [key, output, isCut] = ["", "", false];
  return {
    warn: (text) => entries.notice("warning", text),
    begin(check, kind) {
      [key, output, isCut] = [`check/${crypto.randomUUID()}`, "", false];
      entries.put(key, { text: "", body: { kind, check } }, "open");
    },
    write(text) {
      entries.append(key, text);
      output += text;
      if (output.length <= 2 * KEPT_OUTPUT_CHARACTERS) return;
      output = output.slice(-KEPT_OUTPUT_CHARACTERS);
      isCut = true;
    },
    end(check, kind) {
      const text = isCut ? `[The start of the output is left out.]\n${output}` : output;
      entries.put(key, { text, body: { kind, check } }, "done");
      if (kind === "check") onCheck(check);
      else if (check.status === "failed")
        entries.notice("warning", "Maintenance failed, so dependencies may be out of date.");
    },
  };
}

/** Runs the environment's checks on the snapshot plus a checkpoint, so that nothing else the agent did takes part. */
export async function checkTurn(
  source: Workspace,
  base: Base,
  tree: string,
  signal: AbortSignal,
  observer: Observer,
): Promise<void> {
  const { site, build, supply } = source;
  if (build.spec.checks.length === 0) return;
  const workspace = await openWorkspace(site, build, { supply });
  try {
    await restoreCheckpoint(workspace, base, source, tree, signal);
    await runChecks(workspace, signal, observer);
  } finally {
    void workspace.discard();
  }
}
