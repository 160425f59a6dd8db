import { z } from "zod";
import { BlobId, Count } from "./values.ts";

export const ChangedFile = z.object({
  path: z.string().describe("From the first repository, so `../NAME/…` in another."),
  oldPath: z.string().nullable(),
  status: z.enum(["added", "modified", "deleted", "renamed"]),
  binary: z.boolean(),
  additions: Count,
  deletions: Count,
  /** Where this file's part of the patch lies, in bytes. */
  offset: Count,
  length: Count,
});
export type ChangedFile = z.infer<typeof ChangedFile>;

export const PREVIEW_FILES = 8;

/** The difference between two checkpoints. Its file list and its patch are blobs. */
export const Changes = z.object({
  files: Count,
  additions: Count,
  deletions: Count,
  preview: z.array(ChangedFile).max(PREVIEW_FILES).describe("The first few files."),
  list: BlobId,
  patch: BlobId.nullable().describe("Null when the patch is past the size limit."),
  parts: z
    .array(z.object({ repository: z.string(), bytes: Count }))
    .optional()
    .describe("With several repositories: how much of the patch each has, in order."),
});
export type Changes = z.infer<typeof Changes>;
