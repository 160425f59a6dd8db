import { expect, test } from "vitest";
import { spliceBetween, withSplice } from "./splice.ts";

test.each([
  ["", ""],
  ["", "new"],
  ["gone", ""],
  ["aaa", "aaaa"],
  ["abab", "ab"],
  ["one two three", "1 two 3"],
  ["a😀b", "a😁b"],
])("a stored splice turns %j into %j", (before, after) => {
  const stored = JSON.stringify(spliceBetween(before, after));
  expect(withSplice(before, JSON.parse(stored))).toBe(after);
});

test("a splice in a long text holds only what differs", () => {
  const [start, end] = ["a".repeat(50_001), "b".repeat(70_003)];
  const splice = spliceBetween(`${start}old${end}`, `${start}new${end}`);
  expect(splice).toEqual({ head: 50_001, middle: "new", tail: 70_003 });
});
