import fs from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { SlipwayError } from "../../protocol/errors.ts";
import { Archive } from "../../protocol/layers.ts";
import { Count } from "../../protocol/values.ts";
import { diskFull } from "../failures.ts";
import { guest, type Mount, type Sandbox } from "../sandbox/description.ts";
import type { Site } from "../site.ts";
import { type PartSource, type PartStore, readStream, type Stored, storeStream } from "./parts.ts";

// Only tar, in a sandbox, ever reads or writes a layer's files. Each of its top directories is a mount of its own, so
// a layer can neither replace one with a link nor reach anything beside them.

const ROOT = "/slipway/layer";
const LISTS = "/slipway/lists";

/** What differs from some earlier files: a tar archive, and the paths to remove before it is unpacked. */
export const Layer = z.object({ tar: Archive, removed: Archive, unpackedBytes: Count });
export type Layer = z.infer<typeof Layer>;

export const partsOf = ({ tar, removed }: Layer): Archive => [...tar, ...removed];

/** A layer's top directories, by name, and where each is on the runner. */
export type Roots = Record<string, string>;

export type Transfer<Parts> = { site: Site; parts: Parts; signal: AbortSignal };

type Script = [name: string, ...args: string[]];

/** The earlier files, and in a copy of them the listing that was made of it. */
export type Earlier = { roots: Roots; listing?: string | undefined };

export function mountsOf(roots: Roots, at = ROOT, writable = false): Mount[] {
  return Object.entries(roots).map(([name, source]) => ({ source, target: `${at}/${name}`, writable }));
}

/** Stores the tar archive that a script prints. */
export function packWith(
  script: Script,
  mounts: Mount[],
  { site, parts, signal }: Transfer<PartStore>,
): Promise<Stored> {
  return converse(site, script, mounts, "pack the files", signal, ({ stdin, stdout }) => {
    stdin.end();
    return storeStream(stdout, parts, signal);
  });
}

/** Stores all that is in `roots`, but for what tar's `options` exclude. */
export async function packAll(
  roots: Roots,
  transfer: Transfer<PartStore>,
  ...options: string[]
): Promise<Layer & Stored> {
  const stored = await packWith(["pack.sh", ...options, "--", ...Object.keys(roots)], mountsOf(roots), transfer);
  return { ...stored, tar: stored.archive, removed: [] };
}

export async function packChanges(
  roots: Roots,
  earlier: Earlier,
  transfer: Transfer<PartStore>,
): Promise<Layer & Stored> {
  const { site, parts, signal } = transfer;
  await using lists = site.disk.scratchDirectory();
  site.launcher.makeWritable(lists.path);
  const mounts = [
    ...mountsOf(roots),
    ...mountsOf(earlier.roots, "/slipway/earlier"),
    ...(earlier.listing ? [{ source: earlier.listing, target: "/slipway/listing" }] : []),
    { source: lists.path, target: LISTS, writable: true },
  ];
  const stored = await packWith(["pack-changes.sh", `${guest.node}/node`], mounts, transfer);
  const list = path.join(lists.path, "removed");
  const removed =
    fs.statSync(list).size > 0 ? (await storeStream(fs.createReadStream(list), parts, signal)).archive : [];
  return { ...stored, tar: stored.archive, removed };
}

export async function unpackLayer(
  { tar, removed }: Layer,
  roots: Roots,
  transfer: Transfer<PartSource>,
): Promise<void> {
  if (removed.length > 0) await feed(["remove.sh"], [removed], roots, transfer);
  await unpackArchives([tar], roots, transfer);
}

/** Later archives replace the files of earlier ones. */
export function unpackArchives(archives: Archive[], roots: Roots, transfer: Transfer<PartSource>): Promise<void> {
  return feed(["unpack.sh"], archives, roots, transfer);
}

async function feed(script: Script, archives: Archive[], roots: Roots, transfer: Transfer<PartSource>): Promise<void> {
  const { site, parts, signal } = transfer;
  async function* bytes(): AsyncGenerator<Buffer> {
    let room = site.disk.guard.spareBytes;
    for (const archive of archives) {
      for await (const chunk of readStream(archive, parts, signal)) {
        room -= chunk.length;
        if (room < 0) throw SlipwayError.from(diskFull);
        yield chunk;
      }
    }
  }
  await converse(site, script, mountsOf(roots, ROOT, true), "unpack the files", signal, ({ stdin, stdout }) => {
    stdout.resume();
    return pipeline(Readable.from(bytes()), stdin);
  });
}

/** Runs a script whose input or output is a stream. Its own complaint counts for more than the pipe that it broke. */
async function converse<Result>(
  { launcher }: Site,
  [name, ...args]: Script,
  mounts: Mount[],
  purpose: string,
  signal: AbortSignal,
  talk: (sandbox: Sandbox) => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const command = ["/bin/bash", `${guest.scripts}/${name}`, ...args];
  const sandbox = launcher.launch({ command, mounts, overridesModes: true, isBare: true });
  let complaint = "";
  sandbox.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(0, 600);
  });
  signal.addEventListener("abort", sandbox.kill);
  const talking = talk(sandbox);
  talking.catch(sandbox.kill);
  const [status] = await Promise.all([sandbox.exited, talking.catch(() => {})]);
  signal.removeEventListener("abort", sandbox.kill);
  signal.throwIfAborted();
  if (status === 0) return talking;
  await talking.catch((error) => {
    if (error instanceof SlipwayError || !complaint) throw error;
  });
  throw new SlipwayError(
    "sandbox_failed",
    `Slipway could not ${purpose}: ${complaint.trim() || `exit status ${status}`}`,
    "Try again. If it persists, read the runner's log.",
  );
}
