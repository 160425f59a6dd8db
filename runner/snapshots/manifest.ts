import { z } from "zod";
import { Base } from "../../protocol/environments.ts";
import { Archive } from "../../protocol/layers.ts";
import { Commit } from "../../protocol/values.ts";
import { Layer } from "../layers/layers.ts";

/** A Git pack for a runner's mirror, so that no task depends on what the remote still has. */
export const History = z.object({ pack: Archive, commits: z.array(Commit), shallow: z.array(Commit) });
export type History = z.infer<typeof History>;

/** That of the first repository, and those of the others. */
export const Histories = z.object({
  history: History.nullable(),
  otherHistories: z.array(History.nullable()).optional(),
});
export type Histories = z.infer<typeof Histories>;

/** An OCI image, as one layer. */
export const StoredImage = z.object({
  digest: z.string().regex(/^sha256:[0-9a-f]{64}$/),
  variables: z.record(z.string(), z.string()),
  files: Layer,
});
export type StoredImage = z.infer<typeof StoredImage>;

/** All that a build left. */
export const SnapshotManifest = Base.extend({
  /** The checkpoint of its files, which every runner works out anew and compares. */
  tree: Commit,
  /** Besides its repositories, tasks can fetch these through the runner, and no others. */
  submodules: z.array(z.string()).default([]),
  ...Histories.shape,
  image: StoredImage.nullable(),
  files: Layer,
});
export type SnapshotManifest = z.infer<typeof SnapshotManifest>;

/** What a workspace starts from: a snapshot or, while that is being made, an image or nothing. */
export type Ground = Disposable & {
  /** Directories of files, the topmost first. */
  lowers: string[];
  /** The snapshot's own checkpoint. */
  store?: string;
  tree?: string | undefined;
  base: Base;
  submodules: string[];
  image: StoredImage | null;
};
