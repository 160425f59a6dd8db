import { z } from "zod";
import { Count, Id } from "./values.ts";

// Files that outlive a runner. The edge stores them as parts, and knows no more of them than is declared here.

/** The SHA-256 of a part's bytes. A task's parts start with the epoch of the lease that stored them. */
export const PartName = z.string().regex(/^(\d{1,15}-)?[0-9a-f]{64}$/, "is not the name of a part");

export const digestOf = (part: string): string => part.slice(-64);

/** The parts of one stream, compressed with zstd, in order. */
export const Archive = z.array(PartName).max(100_000);
export type Archive = z.infer<typeof Archive>;

export const Launcher = z.enum(["embedded", "container"]);
export type Launcher = z.infer<typeof Launcher>;

export const Version = z.string().max(100);

/** What a build left, and what a runner must be like to start sandboxes on it. */
export const Snapshot = z.object({
  manifest: PartName,
  bytes: Count.describe("Compressed."),
  launcher: Launcher,
  base: z.string().max(1000).describe("The image with its digest, or the operating system of an embedded runner."),
  architecture: z.string().max(20),
  codex: Version,
  builtBy: Id,
});
export type Snapshot = z.infer<typeof Snapshot>;

/** The newest state of a task that the edge holds. */
export const Save = z.object({
  manifest: PartName,
  /** The lease that made it. */
  epoch: Count,
  /** The newest turn that it has. */
  turn: Count,
  codex: Version,
});
export type Save = z.infer<typeof Save>;

/** The edge's view of a task's manifest: enough to copy a save for a fork, and to delete what no save needs. */
export const PartList = z.object({ turnParts: Archive, sleepParts: Archive });
export type PartList = z.infer<typeof PartList>;
