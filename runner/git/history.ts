import { Readable } from "node:stream";
import type { Transfer } from "../layers/layers.ts";
import { type PartSource, type PartStore, readStream, storeStream } from "../layers/parts.ts";
import type { History } from "../snapshots/manifest.ts";
import type { Mirrors } from "./mirrors.ts";

/** Stores commits with their ancestors and files, but for what `known` has. */
export async function storeHistory(
  mirrors: Mirrors,
  url: string,
  commits: string[],
  known: string | null,
  { parts, signal }: Transfer<PartStore>,
): Promise<History> {
  const revisions = [...commits, ...(known ? [`^${known}`] : [])];
  const { archive } = await mirrors.pack(url, revisions, (pack) => storeStream(pack, parts, signal));
  return { pack: archive, commits, shallow: mirrors.shallowCommits(url) };
}

/** Makes sure that there is a mirror, and that it has those commits. */
export async function restoreHistory(
  mirrors: Mirrors,
  url: string,
  branch: string,
  history: History | null,
  { parts, signal }: Transfer<PartSource>,
): Promise<void> {
  if (!history) return mirrors.create(url);
  await mirrors.adopt(url, branch, history, () => Readable.from(readStream(history.pack, parts, signal)));
}
