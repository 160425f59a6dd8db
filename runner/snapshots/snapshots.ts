import path from "node:path";
import { type Base, baseOf, tipsOf } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { BuildOrder } from "../../protocol/fleet.ts";
import { settle } from "../git/checkout.ts";
import { takeCheckpoint } from "../git/checkpoints.ts";
import { foldersOf } from "../git/folders.ts";
import { restoreHistories } from "../git/history.ts";
import { fetchImage, type HeldImage } from "../images/images.ts";
import { readJsonFile, writeJsonFile } from "../json-file.ts";
import { type Transfer, unpackLayer } from "../layers/layers.ts";
import { corrupt, type PartSource, readManifest } from "../layers/parts.ts";
import type { Site } from "../site.ts";
import { type Ground, SnapshotManifest } from "./manifest.ts";
import { type Placing, Workspace } from "./workspace.ts";

const MANIFEST_FILE = "snapshot.json";

/** Whoever asked first may give up, but others want the snapshot too. */
const UNSTOPPED = new AbortController().signal;

export const snapshotsOnDisk = ({ disk }: Site): string[] =>
  disk.find(`builds/*/${MANIFEST_FILE}`).map((file) => path.basename(path.dirname(file)));

/** A build's snapshot, from the edge if this runner does not have it. It stays until it is disposed. */
async function holdSnapshot(site: Site, build: BuildOrder): Promise<Ground> {
  const directory = site.disk.build(build.id);
  const transfer = { site, parts: site.snapshotParts(build.team), signal: UNSTOPPED };
  using stack = new DisposableStack();
  stack.use(await site.cache.obtain(directory, () => fetchSnapshot(build, transfer)));
  const manifest = readJsonFile<Base & Partial<SnapshotManifest>>(path.join(directory, MANIFEST_FILE));
  if (!manifest) throw new Error(`${directory} has no ${MANIFEST_FILE}.`);
  const { tree, submodules = [], image = null } = manifest;
  const below = image ? [stack.use(await fetchImage(build.team, image, transfer)).files] : [];
  const held = stack.move();
  return {
    lowers: [path.join(directory, "files"), ...below],
    store: path.join(directory, "store"),
    base: baseOf(tipsOf(manifest)),
    tree,
    submodules,
    image,
    [Symbol.dispose]: () => held.dispose(),
  };
}

/** What a snapshot is made on. The caller keeps the image. */
export function bareGround(base: Base, submodules: string[], held: HeldImage | undefined): Ground {
  return { lowers: held ? [held.files] : [], image: held?.image ?? null, base, submodules, [Symbol.dispose]() {} };
}

export function keepAsSnapshot(workspace: Workspace, manifest: SnapshotManifest): Promise<void> {
  writeJsonFile(workspace.path(MANIFEST_FILE), manifest);
  return workspace.freezeAt(workspace.site.disk.build(workspace.build.id));
}

async function fetchSnapshot(build: BuildOrder, transfer: Transfer<PartSource>): Promise<void> {
  const { site, parts, signal } = transfer;
  if (!build.snapshot) {
    throw new SlipwayError(
      "not_found",
      "The runner no longer has this build's snapshot.",
      "Build and publish the environment again, then start a new task.",
    );
  }
  const manifest = await readManifest(build.snapshot.manifest, SnapshotManifest, parts, signal);
  const { submodules, image } = manifest;
  const base = baseOf(tipsOf(manifest));
  using held = image ? await fetchImage(build.team, image, transfer) : undefined;
  await restoreHistories(site.mirrors(build.team), foldersOf(build.spec), base, manifest, transfer);

  const workspace = await Workspace.on(site, build, bareGround(base, submodules, held), { diskMib: null });
  try {
    await unpackLayer(manifest.files, workspace.roots, transfer);
    const [{ tree }] = await Promise.all([takeCheckpoint(workspace, base, "reset"), settle(workspace)]);
    if (tree !== manifest.tree) throw corrupt("unpacked, the snapshot does not have the files that its build had");
    await keepAsSnapshot(workspace, manifest);
  } catch (error) {
    await workspace.discard();
    throw error;
  }
}

export async function openWorkspace(site: Site, build: BuildOrder, placing?: Placing): Promise<Workspace> {
  return Workspace.on(site, build, await holdSnapshot(site, build), placing);
}
