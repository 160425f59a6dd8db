import { z } from "zod";
import { Archive, type PartList } from "../../protocol/layers.ts";
import { Commit } from "../../protocol/values.ts";
import { listHistories } from "../git/history.ts";
import { Layer, partsOf } from "../layers/layers.ts";
import { Histories } from "../snapshots/manifest.ts";
import { PortableRecord } from "./record.ts";

/** All that another runner needs to go on with a task. */
export const SaveManifest = z.object({
  record: PortableRecord,
  /** The commits that the task builds on, where the snapshot has others. */
  ...Histories.shape,
  /** Checkpoints and the thread. Each archive adds to those before it. */
  turns: z.array(Archive),
  /** How all of its files differed from the snapshot when it last went to sleep, and the checkpoint before that. */
  files: Layer.extend({ tree: Commit }).nullable(),
  /** /tmp and the rest of Codex's home. They are there only while nothing has happened since that sleep. */
  rest: Layer.nullable(),
});
export type SaveManifest = z.infer<typeof SaveManifest>;

export function listParts({ turns, files, rest, ...histories }: SaveManifest): PartList {
  return {
    turnParts: [...listHistories(histories).flatMap((history) => history?.pack ?? []), ...turns.flat()],
    sleepParts: [files, rest].flatMap((layer) => (layer ? partsOf(layer) : [])),
  };
}
