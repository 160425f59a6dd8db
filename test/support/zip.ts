import { crc32 } from "node:zlib";

const [END_BYTES, ENTRY_BYTES, HEADER_BYTES] = [22, 46, 30];

/** The files of a small ZIP archive that is not compressed, by its directory. */
export function readZip(archive: Buffer): Record<string, Buffer> {
  const end = archive.subarray(-END_BYTES);
  if (end.toString("latin1", 0, 4) !== "PK\x05\x06") throw new Error("The archive has no directory.");
  const files: Record<string, Buffer> = {};
  let entry = archive.subarray(end.readUInt32LE(16));
  for (let left = end.readUInt16LE(10); left > 0; left--) {
    const [nameBytes, extraBytes, commentBytes] = [28, 30, 32].map((at) => entry.readUInt16LE(at));
    const name = entry.toString("utf8", ENTRY_BYTES, ENTRY_BYTES + nameBytes);
    const header = archive.subarray(entry.readUInt32LE(42));
    const start = HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28);
    files[name] = header.subarray(start, start + entry.readUInt32LE(20));
    if (crc32(files[name]) !== entry.readUInt32LE(16)) throw new Error(`${name} is damaged.`);
    entry = entry.subarray(ENTRY_BYTES + nameBytes + extraBytes + commentBytes);
  }
  return files;
}
