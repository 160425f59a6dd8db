import { newId } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import { follow } from "../git/checkout.ts";
import { commitOf } from "../git/checkpoints.ts";
import type { Folder } from "../git/folders.ts";
import type { Asking } from "../git/mirrors.ts";
import { runProgram } from "../git/store.ts";
import type { BringInInput } from "../guest/bring-in.ts";
import type { Merged } from "../guest/git.ts";
import { moveFiles, positionOf, recorded, recordFiles, someOf } from "../tasks/recording.ts";
import type { TaskSandbox } from "../tasks/task-sandbox.ts";

/** `tips` are those of the task's branch, by folder. Unless markers were wanted, conflicts have changed nothing. */
export type BroughtIn = { tips: string[]; conflicts: string[] };

export function notePushed({ record }: TaskSandbox, folders: Folder[], folder: Folder, commit: string): void {
  const pushed = folders.map(({ index }) => (index === folder.index ? commit : (record.content.pushed?.[index] ?? "")));
  record.update({ pushed, isShownInDoubt: true });
}

/** Merges what others have pushed to the task's branch into its files. */
export async function bringIn(
  sandbox: TaskSandbox,
  branch: string,
  withMarkers: boolean,
  asking: Asking,
): Promise<BroughtIn> {
  const { record, link } = sandbox;
  const { signal } = asking;
  const { workspace, base, pushed } = await recorded(sandbox);
  const { folders, mirrors } = workspace;
  const tips = await Promise.all(
    folders.map(async ({ url }) => (url && (await mirrors.branchTips(url, [branch], asking))[0]) || ""),
  );
  const moved = folders.filter(({ index }) => tips[index] && tips[index] !== pushed[index]);
  const end = (conflicts: string[]): BroughtIn => {
    link.report({ type: "broughtIn", conflicts: conflicts.slice(0, limits.listedConflicts) });
    return { tips, conflicts };
  };
  if (moved.length === 0) return end([]);

  const files = await recordFiles(sandbox);
  const trees = new Map<Folder, string>();
  const conflicts: string[] = [];
  for (const folder of moved) {
    const input = { ...positionOf(files, folder), remote: tips[folder.index] ?? "" };
    await using plan = await runProgram<BringInInput, Merged>(workspace, folder, {
      name: "bring-in.ts",
      purpose: `merge ${branch}`,
      input,
      signal,
    });
    trees.set(folder, plan.answer.tree);
    conflicts.push(...plan.answer.conflicts.map((path) => folder.prefix + path));
  }
  if (conflicts.length > 0 && !withMarkers) return end(conflicts);

  try {
    const changed = await moveFiles(sandbox, files, trees);
    if (changed.length > 0)
      record.tellCodex(
        `Others pushed to the branch ${branch}. Their commits changed ${someOf(changed)}, and are now in your files.`,
      );
    // The files have the commits now, whatever happens to the repository's own history.
    for (const folder of moved) notePushed(sandbox, folders, folder, tips[folder.index] ?? "");
    for (const folder of moved) {
      const following = {
        commit: tips[folder.index] ?? "",
        start: commitOf(base, folder),
        branch,
        how: "merge",
      } as const;
      await follow(workspace, folder, following, signal);
    }
  } finally {
    await recordFiles(sandbox, { id: newId(), kind: "merge", by: null });
  }
  return end([]);
}
