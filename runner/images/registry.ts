import { createHash } from "node:crypto";
import fs from "node:fs";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { type ImageReference, parseImage } from "../../protocol/images.ts";
import type { Network } from "../egress/network.ts";
import { parseJson } from "../gateway/bounded-json.ts";
import { readAtMost } from "../streams.ts";
import { decompressed } from "./registry-compression.ts";
import {
  CONFIG_TYPES,
  Config,
  type Descriptor,
  type Index,
  IndexOrManifest,
  LAYER_TYPE,
  MANIFEST_TYPES,
  type Manifest,
  type Platform,
} from "./registry-documents.ts";
import { corrupt, PassingFailure, refused } from "./registry-failures.ts";
import { Repository } from "./registry-requests.ts";

export type ImageLayer = Descriptor & { image: ImageReference };

export type Image = {
  /** Of this platform's manifest. */
  digest: string;
  variables: Record<string, string>;
  /** From the lowest up. */
  layers: ImageLayer[];
};

const MIB = 2 ** 20;
const DOCUMENT_BYTES = 4 * MIB;
const MOST_LAYERS = 128;
const VARIABLE_CHARACTERS = 128_000;
const LAYER_BYTES = 32 * 1024 * MIB;
const NESTED_INDEXES = 3;
const PAUSES_MS = [0, 200, 800];

const ARCHITECTURE = process.arch === "x64" ? "amd64" : process.arch;
/** Every processor of its architecture runs these. */
const BASELINE_VARIANTS = ["", "v1", "v8"];

/** Finds what `reference` means now, on this machine's architecture. */
export async function resolveImage(network: Network, reference: string, signal: AbortSignal): Promise<Image> {
  const image = parseImage(reference);
  if (!image) {
    const message = `"${reference}" is not the name of an image.`;
    throw new SlipwayError("image_refused", message, "Give one such as debian:12 or ghcr.io/owner/name:tag.");
  }
  const repository = new Repository(network, image, signal);
  const { digest, config, layers } = await findManifest(repository, image.version, NESTED_INDEXES);
  const foreignType = CONFIG_TYPES.includes(config.mediaType)
    ? layers.find(({ mediaType }) => !LAYER_TYPE.test(mediaType))?.mediaType
    : config.mediaType;
  if (foreignType !== undefined)
    throw refused(image, `it has a part of the type ${foreignType}, which no sandbox can use`);
  if (layers.length === 0) throw refused(image, "it has no layers");
  if (layers.length > MOST_LAYERS)
    throw refused(image, `it has ${layers.length} layers, and the limit is ${MOST_LAYERS}`);

  const settings = Config.safeParse((await fetchDocument(repository, "blobs", config.digest)).content).data;
  if (!settings) throw refused(image, "its configuration is not that of a container image");
  if (!fitsThisMachine(settings)) throw noSuchPlatform(image, [settings]);
  const variables = variablesOf(image, settings.config?.Env ?? []);
  return { digest, variables, layers: layers.map((layer) => ({ ...layer, image })) };
}

/**
 * Writes a layer to `file` as a plain tar of at most `maxBytes`. It is verified, beside `file`, before any of it is
 * decompressed. After a failure there is no `file`.
 */
export async function downloadLayer(
  network: Network,
  layer: ImageLayer,
  file: string,
  signal: AbortSignal,
  maxBytes: number = LAYER_BYTES,
): Promise<void> {
  const repository = new Repository(network, layer.image, signal);
  const download = `${file}.download`;
  const tooLarge = (): SlipwayError =>
    refused(layer.image, `${nameOf(layer)} is larger than the ${Math.ceil(maxBytes / MIB)} MiB that it may take`);
  try {
    if (layer.size > maxBytes) throw tooLarge();
    await persistently(signal, () => fetchBlob(repository, layer, download));
    await pipeline(upTo(maxBytes, unpack(layer, download), tooLarge), fs.createWriteStream(file), { signal });
  } catch (error) {
    await fs.promises.rm(file, { force: true });
    throw signal.aborted ? signal.reason : error;
  } finally {
    await fs.promises.rm(download, { force: true });
  }
}

async function findManifest(
  repository: Repository,
  version: string,
  indexesLeft: number,
): Promise<Manifest & { digest: string }> {
  const { digest, content } = await fetchDocument(repository, "manifests", version);
  const { data } = IndexOrManifest.safeParse(content);
  if (!data) throw refused(repository.image, "what the registry sent is not an OCI or Docker schema 2 manifest");
  if (!("manifests" in data)) return { ...data, digest };
  if (indexesLeft === 0) throw refused(repository.image, "its indexes are nested too deeply");
  return findManifest(repository, entryForThisMachine(repository.image, data).digest, indexesLeft - 1);
}

function entryForThisMachine(image: ImageReference, { manifests }: Index): Descriptor {
  const fitting = manifests.filter(({ platform }) => platform && fitsThisMachine(platform));
  const baseline = fitting.find(({ platform }) => BASELINE_VARIANTS.includes(platform?.variant ?? ""));
  const entry = baseline ?? fitting[0] ?? manifests.find(({ platform }) => !platform);
  if (entry) return entry;
  throw noSuchPlatform(
    image,
    manifests.flatMap(({ platform }) => platform ?? []),
  );
}

function fitsThisMachine({ os, architecture }: Platform): boolean {
  return os === "linux" && architecture === ARCHITECTURE;
}

function noSuchPlatform(image: ImageReference, platforms: Platform[]): SlipwayError {
  // Attestations pose as images for unknown/unknown.
  const names = platforms.filter(({ os }) => os !== "unknown").map(({ os, architecture }) => `${os}/${architecture}`);
  const others = [...new Set(names)].slice(0, 10).join(", ");
  return refused(image, `it is not built for linux/${ARCHITECTURE}${others && `, only for ${others}`}`);
}

function variablesOf(image: ImageReference, assignments: string[]): Record<string, string> {
  if (assignments.join(" ").length > VARIABLE_CHARACTERS) {
    throw refused(image, `its variables are longer than ${VARIABLE_CHARACTERS} characters`);
  }
  const entries = assignments.flatMap((assignment) => {
    const [, name, value = ""] = assignment.match(/^([^=\0]+)=([^\0]*)$/) ?? [];
    return name ? [[name, value]] : [];
  });
  return Object.fromEntries(entries);
}

function fetchDocument(
  repository: Repository,
  kind: "manifests" | "blobs",
  version: string,
): Promise<{ digest: string; content: unknown }> {
  const what = kind === "manifests" ? "its manifest" : "its configuration";
  return persistently(repository.signal, async () => {
    const reply = await repository.get(kind, version, kind === "manifests" ? MANIFEST_TYPES.join(", ") : undefined);
    const bytes = await readAtMost(reply.body, DOCUMENT_BYTES);
    if (!bytes) throw refused(repository.image, `${what} is larger than ${DOCUMENT_BYTES / MIB} MiB`);
    const digest = `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
    // A tag has only the registry's word for its digest.
    const claims = [version, String(reply.headers["docker-content-digest"])];
    const expected = claims.find((claim) => claim.startsWith("sha256:")) ?? digest;
    if (digest !== expected) throw corrupt(repository.image, `${what} does not match its digest`);
    return { digest, content: parseJson(bytes.toString()) };
  });
}

async function fetchBlob(repository: Repository, layer: ImageLayer, file: string): Promise<void> {
  await using output = await fs.promises.open(file, "w", 0o600);
  const { body } = await repository.get("blobs", layer.digest);
  const hash = createHash("sha256");
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > layer.size) throw corrupt(layer.image, `${nameOf(layer)} is longer than its manifest says`);
    hash.update(chunk);
    await output.appendFile(chunk);
  }
  if (size < layer.size) throw corrupt(layer.image, `${nameOf(layer)} ends after ${size} of ${layer.size} bytes`);
  if (`sha256:${hash.digest("hex")}` !== layer.digest) {
    throw corrupt(layer.image, `${nameOf(layer)} does not match its digest`);
  }
}

async function* unpack(layer: ImageLayer, file: string): AsyncGenerator<Buffer> {
  try {
    yield* await decompressed(file);
  } catch (error) {
    throw refused(layer.image, `${nameOf(layer)} cannot be decompressed (${messageOf(error)})`);
  }
}

async function* upTo(most: number, chunks: AsyncIterable<Buffer>, tooLarge: () => Error): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > most) throw tooLarge();
    yield chunk;
  }
}

async function persistently<Result>(signal: AbortSignal, attempt: () => Promise<Result>): Promise<Result> {
  for (const pause of PAUSES_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof PassingFailure)) throw error;
    }
    await sleep(pause, undefined, { signal }).catch(() => signal.throwIfAborted());
  }
  return attempt();
}

function nameOf({ digest }: ImageLayer): string {
  return `the layer ${digest.slice(0, 19)}`;
}
