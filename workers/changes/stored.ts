import { ChangedFile, type Changes, type Scope } from "../../protocol/changes.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { readBlob } from "../tasks/blobs.ts";
import { findEndedTurn, type TaskAddress, taskAt } from "../tasks/lookup.ts";

// Changes are read from the edge's storage alone.

/** What the earliest lists do not say of a file. */
const UNRECORDED = { before: null, after: null, role: null, changesEndings: false, lines: [] };

export async function findChanges(request: TaskAddress, { turn, edit }: Scope): Promise<Changes | null> {
  const task = taskAt(request);
  if (turn !== undefined && edit !== undefined)
    throw new SlipwayError("invalid_request", "Both a turn and an edit are named.", "Name one of them.");
  if (turn !== undefined) return (await findEndedTurn(task, turn)).changes;
  if (edit === undefined) return (await task.read()).task.changes;
  const found = await task.edit(edit);
  if (!found) throw new SlipwayError("not_found", `The task has no edit ${edit}.`, "The task lists its edits.");
  return found.changes;
}

export function readStored({ env, params }: TaskAddress, blob: string, range?: R2Range): Promise<R2ObjectBody> {
  return readBlob(env, params.team, params.task, blob, range);
}

export async function listFiles(request: TaskAddress, changes: Changes | null): Promise<ChangedFile[]> {
  if (!changes) return [];
  const isShort = changes.preview.length === changes.files;
  const files = isShort ? changes.preview : await (await readStored(request, changes.list)).json<object[]>();
  return files.map((file) => ChangedFile.parse({ ...UNRECORDED, ...file }));
}

export function findFile(files: ChangedFile[], path: string): ChangedFile {
  const file = files.find((each) => each.path === path) ?? files.find((each) => each.oldPath === path);
  if (file) return file;
  throw new SlipwayError("not_found", `${path} is not among these changes.`, "List the changed files first.");
}

/** A renamed file has two. */
export const pathsOf = ({ path, oldPath }: ChangedFile): string[] => (oldPath === null ? [path] : [path, oldPath]);
