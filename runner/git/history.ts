import { Readable } from "node:stream";
import { type Base, tipsOf } from "../../protocol/environments.ts";
import type { Transfer } from "../layers/layers.ts";
import { type PartSource, type PartStore, readStream, storeStream } from "../layers/parts.ts";
import type { Histories, History } from "../snapshots/manifest.ts";
import type { Folder } from "./folders.ts";
import type { Mirrors } from "./mirrors.ts";

/** By folder. */
export const listHistories = ({ history, otherHistories = [] }: Histories): (History | null)[] => [
  history,
  ...otherHistories,
];

export function joinHistories([history = null, ...otherHistories]: (History | null)[]): Histories {
  return otherHistories.length > 0 ? { history, otherHistories } : { history };
}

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

/** Makes sure that each repository has a mirror, with those commits. */
export async function restoreHistories(
  mirrors: Mirrors,
  folders: Folder[],
  base: Base,
  histories: Histories,
  { parts, signal }: Transfer<PartSource>,
): Promise<void> {
  for (const { index, url } of folders) {
    const [history, tip] = [listHistories(histories)[index], tipsOf(base)[index]];
    if (!url) continue;
    if (!history || !tip) await mirrors.create(url);
    else await mirrors.adopt(url, tip.branch, history, () => Readable.from(readStream(history.pack, parts, signal)));
  }
}
