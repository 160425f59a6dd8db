import { expect, test } from "vitest";
import { decode, encode, resampler } from "./pcm.ts";

const toneAt = (seconds: number): number => Math.sin(2 * Math.PI * 440 * seconds);

test.each([
  [48_000, 24_000],
  [44_100, 16_000],
  [16_000, 24_000],
])("a second at %i Hz is the same tone at %i Hz, however it is cut into pieces", (from, to) => {
  const tone = Float32Array.from({ length: from }, (_, index) => toneAt((index + 0.5) / from));
  const heard: number[] = [];
  const take = resampler(from, to, (sample) => heard.push(sample));
  for (let start = 0; start < from; start += 127) take(tone.subarray(start, start + 127));
  expect(heard).toHaveLength(to);
  expect(Math.max(...heard.map((sample, index) => Math.abs(sample - toneAt((index + 0.5) / to))))).toBeLessThan(0.05);
});

test("sound that is too loud is clipped, and does not wrap around", () => {
  expect([...decode(encode(Float32Array.of(0.5, 1.5, -1.5)))]).toEqual([0.5, 32_767 / 32_768, -1]);
});
