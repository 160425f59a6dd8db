import fs from "node:fs";
import { pipeline, type Readable } from "node:stream";
import zlib from "node:zlib";

const GZIP_MAGIC = 0x8b1f;
const ZSTD_MAGIC = 0xfd2fb528;
const REPEATED_BYTE_BLOCK = 1;
const CHUNK_BYTES = 256 * 1024;

const isSkippableFrame = (magic: number): boolean => magic >>> 4 === 0x184d2a5;

/** A file's plain bytes. Its first bytes say how it is compressed, since media types are sometimes wrong. */
export async function decompressed(file: string): Promise<Readable> {
  await using handle = await fs.promises.open(file);
  const magic = (await handle.read(Buffer.alloc(4))).buffer.readUInt32LE();
  // A failure reaches the reader through the last stream.
  if (magic === ZSTD_MAGIC || isSkippableFrame(magic)) {
    return pipeline(zstdPieces(file), zlib.createZstdDecompress({ chunkSize: CHUNK_BYTES }), () => {});
  }
  const bytes = fs.createReadStream(file, { highWaterMark: CHUNK_BYTES });
  if ((magic & 0xffff) !== GZIP_MAGIC) return bytes;
  return pipeline(bytes, zlib.createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
}

/**
 * Cuts a zstd file (RFC 8878) so that no piece spans two frames. Node's decoder silently drops what follows a frame
 * in the same write, and accepts a frame without its end. A `zstd:chunked` layer has a frame for each file.
 */
async function* zstdPieces(file: string): AsyncGenerator<Buffer> {
  await using handle = await fs.promises.open(file);
  const { size } = await handle.stat();
  let position = 0;
  async function take(length: number): Promise<Buffer> {
    if (position + length > size) throw new Error("unexpected end of file");
    position += length;
    return (await handle.read(Buffer.alloc(length), 0, length, position - length)).buffer;
  }

  while (position < size) {
    const magic = await take(4);
    if (isSkippableFrame(magic.readUInt32LE())) {
      const length = (await take(4)).readUInt32LE();
      position += length;
      continue;
    }
    const descriptor = await take(1);
    const flags = descriptor.readUInt8();
    yield Buffer.concat([magic, descriptor, await take(restOfHeader(flags))]);
    for (let isLast = false; !isLast; ) {
      const header = await take(3);
      const bits = header.readUIntLE(0, 3);
      isLast = (bits & 1) === 1;
      const length = ((bits >> 1) & 3) === REPEATED_BYTE_BLOCK ? 1 : bits >> 3;
      const checksum = isLast && flags & 4 ? 4 : 0;
      yield Buffer.concat([header, await take(length + checksum)]);
    }
  }
}

/** The bytes of a frame's window, dictionary and content size. */
function restOfHeader(flags: number): number {
  const isSingleSegment = (flags >> 5) & 1;
  const dictionary = (1 << (flags & 3)) >> 1;
  const contentSize = flags >> 6 ? 1 << (flags >> 6) : isSingleSegment;
  return 1 - isSingleSegment + dictionary + contentSize;
}
