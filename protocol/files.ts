import { z } from "zod";
import { limits } from "./limits.ts";
import { Count } from "./values.ts";

export const FilePath = z
  .string()
  .max(4096)
  .refine((path) => !path.includes("\0"), "contains a NUL character")
  .describe("From the repository, or absolute under /workspace.");

export const FileVersion = z.string().max(64).describe("The SHA-256 of the file's bytes.");

export const Directory = z.object({
  entries: z
    .array(z.object({ name: z.string(), kind: z.enum(["directory", "file", "other"]) }))
    .describe("Directories first, each part by name. A link counts as what it leads to."),
  omitted: Count.describe("How many more there are than a listing holds."),
});
export type Directory = z.infer<typeof Directory>;

export const FileContent = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("text"),
    bytes: Count,
    version: FileVersion,
    text: z.string().describe("Exact: with its line endings and any byte order mark."),
  }),
  /** `binary` is anything but UTF-8 without NUL. Either can be downloaded. */
  z.object({ kind: z.enum(["binary", "huge"]), bytes: Count }),
]);
export type FileContent = z.infer<typeof FileContent>;

export const SavedFile = z.object({ path: z.string(), version: FileVersion });

export const FileMatches = z.object({
  matches: z.array(
    z.object({
      path: z.string().max(4096),
      kind: z.enum(["directory", "file"]),
      indices: z.array(Count).describe("The characters of `path` that matched, in code points."),
    }),
  ),
});
export type FileMatches = z.infer<typeof FileMatches>;

export const Skills = z.object({
  skills: z.array(z.object({ name: z.string(), description: z.string(), path: z.string(), scope: z.string() })),
  plugins: z.array(z.object({ name: z.string().describe("PLUGIN@MARKETPLACE"), description: z.string() })).default([]),
});
export type Skills = z.infer<typeof Skills>;

/** What can be asked of a task's files, and also of a published environment's. */
export type Lookup = { ask: "searchFiles"; query: string } | { ask: "listSkills"; directory?: string };

export type FileRequest =
  | Lookup
  | { ask: "listDirectory" | "readFile" | "download" | "createDirectory" | "deleteFile"; path: string }
  /** The bytes follow on the channel. Without a version, the file must be new. */
  | { ask: "saveFile"; path: string; version: string | undefined; bytes: number }
  | { ask: "copyFile"; from: string; to: string }
  | { ask: "watchFiles" };

/** What a client sends on the files' socket: all the directories whose own entries it wants to hear of. */
export const WatchMessage = z.object({
  type: z.literal("watch"),
  directories: z.array(FilePath).max(limits.watchedDirectories),
});
export type WatchMessage = z.infer<typeof WatchMessage>;

/** `watching` answers each `watch`: a change before it may have been missed. Without `paths`, anything may have changed. */
export type WatchNotice = { type: "watching" } | { type: "changed"; paths?: string[] };
