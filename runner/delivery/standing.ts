import { tipsOf } from "../../protocol/environments.ts";
import { limits } from "../../protocol/limits.ts";
import { runProgram } from "../git/store.ts";
import type { AgainstBase, AgainstBaseInput } from "../guest/against-base.ts";
import type { BetweenTurns } from "../tasks/git-work.ts";
import { positionOf, recorded } from "../tasks/recording.ts";
import type { TaskSandbox } from "../tasks/task-sandbox.ts";

/** Reports how the task stands to its base branches and its own. No turn waits for the remotes to answer. */
export async function lookAtRemotes(
  sandbox: TaskSandbox,
  branch: string,
  betweenTurns: BetweenTurns,
  signal: AbortSignal,
): Promise<void> {
  const { workspace, base, pushed } = await recorded(sandbox);
  const asking = { signal, tokens: sandbox.supply.provisions.repositoryTokens };
  const remotes = await Promise.all(
    workspace.folders.map(({ url, index }) =>
      url ? workspace.mirrors.branchTips(url, [tipsOf(base)[index]?.branch ?? "", branch], asking) : [],
    ),
  );
  await betweenTurns(async () => {
    signal.throwIfAborted();
    const files = await recorded(sandbox);
    const standing: AgainstBase = { behind: 0, conflicts: [] };
    for (const folder of workspace.folders) {
      const input = { ...positionOf(files, folder), tip: remotes[folder.index]?.[0] ?? "" };
      if (!input.tip || input.tip === input.mergeBase) continue;
      const program = { name: "against-base.ts", purpose: "compare the task with its base", input, signal };
      await using worked = await runProgram<AgainstBaseInput, AgainstBase>(workspace, folder, program);
      standing.behind += worked.answer.behind;
      standing.conflicts.push(...worked.answer.conflicts.map((path) => folder.prefix + path));
    }
    // A push meanwhile has made the remotes' answer an old one.
    const hasMoved = pushed.some(
      (commit, index) => commit && commit === files.pushed[index] && commit !== remotes[index]?.[1],
    );
    const conflicts = standing.conflicts.slice(0, limits.listedConflicts);
    sandbox.link.report({ type: "looked", standing: { ...standing, conflicts, hasMoved, at: Date.now() } });
  });
}
