import { z } from "zod";
import { limits } from "./limits.ts";
import { BlobId, Commit, Count, Id, Person, Time } from "./values.ts";

/** A file as it was, or as it became. */
const Side = z.object({
  mode: z.string().describe("As in Git: 100644, 100755 for a program, 120000 for a symbolic link."),
  id: Commit.describe("Git's hash of its content."),
  bytes: Count,
  at: Count.nullable().describe("Where it lies in the stored contents. Null if they do not have it."),
});
export type Side = z.infer<typeof Side>;

export const ChangedFile = z.object({
  path: z.string().describe("From the first repository, so `../NAME/…` in another."),
  oldPath: z.string().nullable(),
  status: z.enum(["added", "modified", "deleted", "renamed"]),
  binary: z.boolean(),
  additions: Count,
  deletions: Count,
  before: Side.nullable(),
  after: Side.nullable(),
  role: z.enum(["test", "checks", "workflow"]).nullable().describe("Set for a file that has a say in what passes."),
  changesEndings: z.boolean().describe("It brings in a kind of line ending that the lines around did not have."),
  lines: z.array(z.object({ first: Count, last: Count })).describe("The stretches of old lines that it touches."),
  /** Where this file's part of the patch lies, in bytes. */
  offset: Count,
  length: Count,
});
export type ChangedFile = z.infer<typeof ChangedFile>;

export const PREVIEW_FILES = 8;

/** The difference between two checkpoints. Its file list, its patch and its files' contents are blobs. */
export const Changes = z.object({
  files: Count,
  additions: Count,
  deletions: Count,
  preview: z.array(ChangedFile).max(PREVIEW_FILES).describe("The first few files."),
  withRole: Count.describe("How many of the files are tests, check configuration or CI workflows."),
  list: BlobId,
  patch: BlobId.nullable().describe("Null when the patch is past the size limit."),
  contents: BlobId,
  parts: z
    .array(z.object({ repository: z.string(), bytes: Count }))
    .optional()
    .describe("With several repositories: how much of the patch each has, in order."),
});
export type Changes = z.infer<typeof Changes>;

export const CommitTitle = z.object({ id: Commit, title: z.string() });
export type CommitTitle = z.infer<typeof CommitTitle>;

export const Unpushed = z
  .array(CommitTitle)
  .max(limits.listedCommits)
  .describe("Commits made in the workspace that the task's branch does not have, the newest first.");

/** A change to the files that is no turn's work. */
export const Edit = z.object({
  id: Id,
  kind: z
    .enum(["manual", "undo", "revert", "merge"])
    .describe("In the editor or a terminal; an undo; files put back to the base; what others pushed to the branch."),
  by: Person.nullable(),
  at: Time,
  turn: Count.optional().describe("With `undo`: the turn that it undid, unless that was an edit."),
  changes: Changes.nullable(),
});
export type Edit = z.infer<typeof Edit>;

/** One turn, one edit, or with neither the whole task. */
export type Scope = { turn?: number | undefined; edit?: string | undefined };

/** Takes back a turn or an edit, or puts files back to the base. `id` becomes that of the edit that it makes. */
export type UndoRequest = { ask: "undo"; id: string; by: Person; scope: Scope; paths: string[] | undefined };

export const Overlap = z.object({ task: Id, title: z.string(), files: z.array(z.string()) });
export type Overlap = z.infer<typeof Overlap>;
