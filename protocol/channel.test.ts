import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { Channel, WINDOW_BYTES } from "./channel.ts";
import { pack, unpack } from "./channel-link.ts";

function pair() {
  const over = (to: () => Channel) => (frame) => to().receive(unpack(pack({ channel: 7, kind: "frame", frame })).frame);
  const near = new Channel(over(() => far));
  const far = new Channel(over(() => near));
  return { near, far };
}

test("a writer stays within a window of what its reader has dealt with, and all arrives in order", async () => {
  const { near, far } = pair();
  const sent = Uint8Array.from({ length: 3 * WINDOW_BYTES }, (_, index) => index % 251);
  const received = [];
  const reading = Promise.withResolvers();
  far.onBytes = (bytes) => {
    received.push(bytes);
    return reading.promise;
  };
  const writing = Promise.all([near.write(sent.subarray(0, -5)), near.write(sent.subarray(-5))]);
  await settle();
  expect(Buffer.concat(received)).toHaveLength(WINDOW_BYTES);
  reading.resolve();
  await writing;
  expect(Buffer.concat(received).equals(sent)).toBe(true);
});

test("the end frees a writer that waits, and tells it why", async () => {
  const { near, far } = pair();
  far.onBytes = () => new Promise(() => {});
  const writing = near.write(new Uint8Array(2 * WINDOW_BYTES));
  await settle();
  const problem = { code: "not_found", message: "Gone.", hint: "" };
  far.end(problem);
  await writing;
  expect(await near.ended).toEqual(problem);
});

test("a sender that ignores the window is refused", () => {
  const { far } = pair();
  far.onBytes = () => new Promise(() => {});
  far.receive(new Uint8Array(WINDOW_BYTES));
  expect(() => far.receive(new Uint8Array(WINDOW_BYTES))).toThrow("ahead of their acknowledgement");
});
