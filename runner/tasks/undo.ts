import type { UndoRequest } from "../../protocol/changes.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { type Folder, pathsIn } from "../git/folders.ts";
import { partOf, runProgram } from "../git/store.ts";
import type { Merged } from "../guest/git.ts";
import type { UndoInput } from "../guest/undo.ts";
import type { PortableRecord, Step } from "./record.ts";
import { moveFiles, positionOf, type Recorded, recordFiles, someOf } from "./recording.ts";
import type { TaskSandbox } from "./task-sandbox.ts";

/** The checkpoints around what is to be undone. */
function spanOf(
  { turn, edit }: UndoRequest["scope"],
  record: PortableRecord,
  { first, now }: Recorded,
): Pick<Step, "before" | "tree" | "merged"> {
  if (turn === undefined && edit === undefined) return { before: first, tree: now.tree };
  const step = turn === undefined ? record.edits?.find(({ id }) => id === edit) : record.landmarks?.[turn];
  if (step && "kind" in step && step.kind === "merge")
    throw new SlipwayError(
      "wrong_state",
      "What others pushed cannot be undone here: the next delivery would take their commits back.",
      "Revert the files that you do not want.",
    );
  if (step?.before) return { ...step, before: step.before };
  throw new SlipwayError(
    "not_found",
    "The task's files never had that change: it was lost with its runner.",
    "Look at the whole task's changes.",
  );
}

export async function undo(sandbox: TaskSandbox, request: UndoRequest, signal: AbortSignal): Promise<void> {
  const { id, by, scope, paths } = request;
  const { record } = sandbox;
  const files = await recordFiles(sandbox);
  if (record.content.edits?.some((edit) => edit.id === id)) return;
  const { workspace } = files;
  const { before, tree: after, merged } = spanOf(scope, record.content, files);
  const isRevert = scope.turn === undefined && scope.edit === undefined;

  const trees = new Map<Folder, string>();
  const conflicts: string[] = [];
  for (const folder of workspace.folders) {
    const position = positionOf(files, folder);
    const input: UndoInput = {
      before: partOf(workspace, folder, before),
      after: partOf(workspace, folder, after),
      now: position.now,
      paths: paths && pathsIn(folder, paths),
      base: isRevert ? position : undefined,
      merged: merged && [merged.from[folder.index] ?? "", merged.to[folder.index] ?? ""],
    };
    await using plan = await runProgram<UndoInput, Merged>(workspace, folder, {
      name: "undo.ts",
      purpose: "work out the undo",
      input,
      signal,
    });
    trees.set(folder, plan.answer.tree);
    conflicts.push(...plan.answer.conflicts.map((path) => folder.prefix + path));
  }
  if (conflicts.length > 0) {
    const message = `Later work conflicts with this undo in ${someOf(conflicts)}. Nothing was changed.`;
    throw new SlipwayError(
      "merge_conflict",
      message,
      "Undo the later work first, or ask Codex to take the change back.",
    );
  }

  signal.throwIfAborted();
  try {
    const changed = await moveFiles(sandbox, files, trees);
    if (changed.length === 0)
      throw new SlipwayError(
        "wrong_state",
        "The files no longer have this change, so there is nothing to undo.",
        "Look at the whole task's changes.",
      );
    const subject = scope.turn === undefined ? "an edit" : `the changes of turn ${scope.turn}`;
    const act = isRevert ? "put files back as the base branch has them" : `undid ${subject}`;
    record.tellCodex(
      `${by.name} ${act}. That changed ${someOf(changed)}. Read them again before you rely on them, and do not redo that work unless you are asked to.`,
    );
  } finally {
    await recordFiles(sandbox, { id, by, kind: isRevert ? "revert" : "undo", turn: scope.turn });
  }
}
