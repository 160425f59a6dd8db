import { z } from "zod";
import { DraftChange } from "../../protocol/environment-spec.ts";
import type { Base } from "../../protocol/environments.ts";
import { limits } from "../../protocol/limits.ts";
import { settle } from "../git/checkout.ts";
import { runJob } from "../sandbox/job.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import type { TurnEntries } from "../tasks/turn-entries.ts";
import { PROPOSAL_FILES } from "./brief.ts";

const READ_MS = 10_000;

/** After a turn in which Codex prepares the environment, reports the setup script and checks that it has written. */
export async function collectProposal(
  workspace: Workspace,
  base: Base | undefined,
  entries: TurnEntries,
): Promise<void> {
  if (!workspace.build.preparation) return;
  const [setup, checks = "", changed] = await Promise.all([
    read(workspace, PROPOSAL_FILES.setup),
    read(workspace, PROPOSAL_FILES.checks),
    settle(workspace, base, AbortSignal.timeout(limits.checkMs)),
  ]);
  if (setup === undefined) return;
  const refuse = (why: string): void => entries.notice("warning", `The proposed setup is not built. ${why}`);
  if (changed.length > 0)
    return refuse(`Tracked files have changed, so it may rest on them: ${changed.slice(0, 10).join(", ")}.`);
  const draft = DraftChange.safeParse({ setup, checks: checks.match(/^[^\S\n]*[^\s#].*/gm) ?? [] });
  if (!draft.success) return refuse(z.prettifyError(draft.error));
  entries.report({ type: "proposed", turn: entries.turn, draft: draft.data });
}

/** Nothing if there is no such file. One that is too long is cut a little past the limit. */
async function read({ site, mounts }: Workspace, file: string): Promise<string | undefined> {
  let text = "";
  const { status } = await runJob(site.launcher, {
    script: ["read-file.sh", file],
    mounts,
    signal: AbortSignal.timeout(READ_MS),
    onOutput(piece) {
      if (text.length <= limits.setupCharacters) text += piece;
    },
  });
  return status === 0 ? text : undefined;
}
