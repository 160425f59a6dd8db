import fs from "node:fs";
import path from "node:path";
import { readJsonFile, writeJsonFile } from "../json-file.ts";
import { mountsOf, packAll, type Roots, type Transfer, unpackLayer } from "../layers/layers.ts";
import type { PartSource, PartStore } from "../layers/parts.ts";
import { expectJob } from "../sandbox/job.ts";
import type { Site } from "../site.ts";
import type { StoredImage } from "../snapshots/manifest.ts";
import { downloadLayer, type Image, resolveImage } from "./registry.ts";

const IMAGE_FILE = "image.json";

/** An image that is on the disk, and stays there until this is disposed. */
export type HeldImage = Disposable & { image: StoredImage; files: string };

/** Gets an image from its registry, and stores it with the edge: no later runner asks the registry. */
export async function pullImage(
  team: string,
  reference: string,
  transfer: Transfer<PartStore>,
  say: (line: string) => void,
): Promise<HeldImage> {
  const { site, signal } = transfer;
  const resolved = await resolveImage(site.network, reference, signal);
  const { digest, variables, layers } = resolved;
  const store = async (roots: Roots): Promise<StoredImage> => {
    const { tar, removed, unpackedBytes } = await packAll(roots, transfer);
    return { digest, variables, files: { tar, removed, unpackedBytes } };
  };
  using stack = new DisposableStack();
  const held = await obtain(site, team, digest, async (roots) => {
    for (const [index, layer] of layers.entries()) {
      say(`Pulling layer ${index + 1} of ${layers.length}`);
      await applyLayer(layer, roots, transfer);
    }
    return store(roots);
  });
  stack.use(held);
  // The edge collects an image with the last snapshot that used it.
  if (!(await site.hasSnapshotParts(team, held.image.files.tar))) {
    held.image = await store({ root: path.join(held.files, "root") });
    writeJsonFile(path.join(site.disk.image(team, digest), IMAGE_FILE), held.image);
  }
  stack.move();
  return held;
}

export function fetchImage(team: string, image: StoredImage, transfer: Transfer<PartSource>): Promise<HeldImage> {
  return obtain(transfer.site, team, image.digest, async (roots) => {
    await unpackLayer(image.files, roots, transfer);
    return image;
  });
}

async function obtain(
  site: Site,
  team: string,
  digest: string,
  fill: (roots: Roots) => Promise<StoredImage>,
): Promise<HeldImage> {
  const directory = site.disk.image(team, digest);
  const held = await site.cache.obtain(directory, async () => {
    await using scratch = site.disk.scratchDirectory();
    const inFiles = (name: string): string => path.join(scratch.path, "files", name);
    for (const name of ["root", "workspace", "home"]) site.launcher.makeWritable(inFiles(name));
    writeJsonFile(path.join(scratch.path, IMAGE_FILE), await fill({ root: inFiles("root") }));
    fs.renameSync(scratch.path, directory);
  });
  const image = readJsonFile<StoredImage>(path.join(directory, IMAGE_FILE));
  if (!image) throw new Error(`${directory} has no ${IMAGE_FILE}.`);
  return { image, files: path.join(directory, "files"), [Symbol.dispose]: () => held[Symbol.dispose]() };
}

async function applyLayer(
  layer: Image["layers"][number],
  roots: Roots,
  { site, signal }: Transfer<unknown>,
): Promise<void> {
  await using scratch = site.disk.scratchDirectory();
  const file = path.join(scratch.path, "layer.tar");
  // It is there twice for a moment: as the archive, and unpacked.
  await downloadLayer(site.network, layer, file, signal, site.disk.guard.spareBytes / 2);
  const mounts = [...mountsOf(roots, undefined, true), { source: file, target: "/slipway/image-layer.tar" }];
  const job = { mounts, signal, overridesModes: true };
  await expectJob(site.launcher, { script: ["unpack-image.sh"], ...job }, "image_refused", "unpack the image");
}
