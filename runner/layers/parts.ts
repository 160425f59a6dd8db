import { hash } from "node:crypto";
import { PassThrough, type Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import zlib from "node:zlib";
import type { z } from "zod";
import type { Bytes } from "../../protocol/channel.ts";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { type Archive, digestOf } from "../../protocol/layers.ts";
import { limits } from "../../protocol/limits.ts";
import { log } from "../log.ts";

/** Enough to keep a link busy, and few enough that memory does not depend on an archive's size. */
const IN_FLIGHT = 2;
const FETCHES = 4;
const SMALL_PART_BYTES = 1024 * 1024;
const CHUNK_BYTES = 256 * 1024;
const COMPRESSION = { chunkSize: CHUNK_BYTES, params: { [zlib.constants.ZSTD_c_compressionLevel]: 1 } };

export type PartSource = { get(part: string, signal: AbortSignal): Promise<Uint8Array> };
/** `put` gives the part's name. */
export type PartStore = PartSource & { put(digest: string, bytes: Bytes, signal: AbortSignal): Promise<string> };

/** Until `stored` has resolved, a part that has been named may not be at the edge. */
export type Uploads = PartStore & { stored(): Promise<unknown> };

export type Stored = { archive: Archive; bytes: number; unpackedBytes: number };

export function corrupt(cause: string): SlipwayError {
  return new SlipwayError(
    "layer_corrupt",
    `Stored files cannot be used: ${cause.replace(/\.?$/, ".")}`,
    "Try again. If it persists, build the environment again, or restore the edge's storage from a backup.",
  );
}

/** Names a small part without waiting for its upload, so that a manifest can go up beside it. */
export function withoutWaiting(parts: PartStore, nameOf: (digest: string) => string): Uploads {
  const uploads: Promise<string>[] = [];
  async function put(digest: string, bytes: Bytes, signal: AbortSignal): Promise<string> {
    if (bytes.length > SMALL_PART_BYTES) return parts.put(digest, bytes, signal);
    // The caller may fill its buffer again.
    const uploading = parts.put(digest, new Uint8Array(bytes), signal);
    uploading.catch(() => {});
    uploads.push(uploading);
    return nameOf(digest);
  }
  return { ...parts, put, stored: () => Promise.all(uploads) };
}

/** Compresses a stream, and stores it in parts as they fill. */
export async function storeStream(source: Readable, parts: PartStore, signal: AbortSignal): Promise<Stored> {
  const stored: Stored = { archive: [], bytes: 0, unpackedBytes: 0 };
  const uploads: Promise<string>[] = [];
  // Used in turn, since a new buffer for each part would pile up faster than it is collected.
  const buffers: Buffer<ArrayBuffer>[] = [];
  let filled = 0;
  function nextBuffer(): Buffer<ArrayBuffer> {
    const index = uploads.length % IN_FLIGHT;
    buffers[index] ??= Buffer.allocUnsafeSlow(limits.partBytes);
    return buffers[index];
  }
  async function upload(): Promise<void> {
    const bytes = nextBuffer().subarray(0, filled);
    [stored.bytes, filled] = [stored.bytes + filled, 0];
    const uploading = parts.put(hash("sha256", bytes), bytes, signal);
    uploading.catch(() => {});
    uploads.push(uploading);
    await uploads.at(-IN_FLIGHT);
  }
  async function cut(compressed: AsyncIterable<Buffer>): Promise<void> {
    for await (const chunk of compressed) {
      for (let taken = 0; taken < chunk.length; ) {
        if (filled === limits.partBytes) await upload();
        const copied = chunk.copy(nextBuffer(), filled, taken);
        [filled, taken] = [filled + copied, taken + copied];
      }
    }
    await upload();
  }
  const compressor = zlib.createZstdCompress(COMPRESSION);
  await pipeline(source, compressor, cut, { signal });
  return { ...stored, archive: await Promise.all(uploads), unpackedBytes: compressor.bytesWritten };
}

/** The stream that was stored. No byte of a part comes out before the whole part has been verified. */
export async function* readStream(archive: Archive, parts: PartSource, signal: AbortSignal): AsyncGenerator<Buffer> {
  async function* verified(): AsyncGenerator<Uint8Array> {
    const ahead: Promise<Uint8Array>[] = [];
    for (const part of archive) {
      const fetching = fetchPart(part, parts, signal);
      fetching.catch(() => {});
      ahead.push(fetching);
      if (ahead.length === IN_FLIGHT) yield* ahead.splice(0, 1);
    }
    yield* ahead;
  }
  const output = new PassThrough();
  pipeline(verified, zlib.createZstdDecompress({ chunkSize: CHUNK_BYTES }), output, { signal }).catch(() => {});
  yield* output;
}

/** A manifest is one part, left as JSON so that the edge can read it. */
export function storeManifest(manifest: object, parts: PartStore, signal: AbortSignal): Promise<string> {
  const bytes = Buffer.from(JSON.stringify(manifest));
  return parts.put(hash("sha256", bytes), bytes, signal);
}

/** Another runner wrote it, and that one may be a tenant's own. */
export async function readManifest<Schema extends z.ZodType>(
  name: string,
  schema: Schema,
  parts: PartSource,
  signal: AbortSignal,
): Promise<z.output<Schema>> {
  const text = new TextDecoder().decode(await fetchPart(name, parts, signal));
  try {
    return schema.parse(JSON.parse(text));
  } catch (error) {
    throw corrupt(`their manifest cannot be read (${messageOf(error).slice(0, 300)})`);
  }
}

async function fetchPart(part: string, parts: PartSource, signal: AbortSignal): Promise<Uint8Array> {
  for (let fetches = 0; fetches < FETCHES; fetches++) {
    const bytes = await parts.get(part, signal).catch((error) => {
      throw error instanceof SlipwayError && error.code === "not_found"
        ? corrupt(`the part ${part} is missing`)
        : error;
    });
    if (hash("sha256", bytes) === digestOf(part)) return bytes;
    log("error", "A part arrived damaged.", { part });
  }
  throw corrupt(`the part ${part} was damaged each of the ${FETCHES} times that it was fetched`);
}
