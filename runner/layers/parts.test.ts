import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { limits } from "../../protocol/limits.ts";
import { readManifest, readStream, storeManifest, storeStream, withoutWaiting } from "./parts.ts";

const { signal } = new AbortController();
vi.spyOn(console, "error").mockImplementation(() => {});

function memory() {
  const stored = new Map();
  return {
    stored,
    get: async (name) => stored.get(name),
    async put(digest, bytes) {
      stored.set(digest, Buffer.from(bytes));
      return digest;
    },
  };
}

const content = randomBytes(2.5 * limits.partBytes);
const parts = memory();
const { archive, bytes, unpackedBytes } = await storeStream(Readable.from([content]), parts, signal);

test("a stream is stored in bounded parts, and comes back the same", async () => {
  const sizes = archive.map((name) => parts.stored.get(name).length);
  expect(sizes).toEqual([limits.partBytes, limits.partBytes, bytes - 2 * limits.partBytes]);
  expect(unpackedBytes).toBe(content.length);
  expect((await buffer(readStream(archive, parts, signal))).equals(content)).toBe(true);
});

test.each([
  ["corrupt", (part) => Buffer.from(part).fill(0, 100, 104)],
  ["cut off", (part) => part.subarray(0, -1)],
])("a part that arrives %s is fetched again, and none of it is passed on", async (_how, spoil) => {
  const spoiling = (times) => ({
    get: async (name) => (name === archive[1] && times-- > 0 ? spoil(await parts.get(name)) : parts.get(name)),
  });
  expect((await buffer(readStream(archive, spoiling(2), signal))).equals(content)).toBe(true);

  let passed = 0;
  const reading = async () => {
    for await (const chunk of readStream(archive, spoiling(Number.POSITIVE_INFINITY), signal)) passed += chunk.length;
  };
  await expect(reading()).rejects.toMatchObject({
    code: "layer_corrupt",
    message: expect.stringContaining(archive[1]),
  });
  expect(passed).toBeLessThan(limits.partBytes);
});

test("a failed upload fails the whole", async () => {
  const full = { put: () => Promise.reject(new Error("No room.")) };
  await expect(storeStream(Readable.from([content]), full, signal)).rejects.toThrow("No room.");
});

test("a manifest of the wrong shape is refused", async () => {
  const name = await storeManifest({ tree: 7 }, parts, signal);
  const reading = readManifest(name, z.object({ tree: z.string() }), parts, signal);
  await expect(reading).rejects.toMatchObject({ code: "layer_corrupt" });
});

test("a small part is named while it is still going up, keeps its bytes, and can still fail the whole", async () => {
  const upload = Promise.withResolvers<string>();
  const sent: Uint8Array[] = [];
  const slow = {
    get: () => Promise.reject(new Error("Nothing is read.")),
    put(_digest: string, bytes: Uint8Array) {
      sent.push(bytes);
      return upload.promise;
    },
  };
  const uploads = withoutWaiting(slow, (digest) => `7-${digest}`);
  const buffer = Uint8Array.of(1, 2);

  expect(await uploads.put("abc", buffer, new AbortController().signal)).toBe("7-abc");
  buffer.fill(0);
  expect(sent).toEqual([Uint8Array.of(1, 2)]);
  upload.reject(new Error("The edge refused it."));
  await expect(uploads.stored()).rejects.toThrow("The edge refused it.");
});
