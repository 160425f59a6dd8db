import { expect, test } from "vitest";
import { maskOf } from "./leaks.ts";
import { Mask } from "./mask.ts";

test("a stream is masked as its whole text is, wherever it is cut", () => {
  const mask = new Mask([
    ["abab", "1"],
    ["ababc", "2"],
    ["bca", "3"],
  ]);
  const text = "xababcababab.bcab.aba";
  for (let first = 0; first <= text.length; first++) {
    for (let second = first; second <= text.length; second++) {
      const stream = mask.stream();
      const pieces = [text.slice(0, first), text.slice(first, second), text.slice(second)];
      expect(pieces.map(stream.push).join("") + stream.end()).toBe("x21ab.3b.aba");
    }
  }
});

test("what cannot be the start of a secret is passed on at once", () => {
  expect(new Mask([["secret", "?"]]).stream().push("data: a sec\n\nse")).toBe("data: a sec\n\n");
});

test("a log hides each line of a key, and its encodings", () => {
  const key = "first line\nsecond line";
  const hidden = maskOf({ KEY: key }).hide(`  first line\n${JSON.stringify(key)} ${btoa(key)}`);
  expect(hidden).not.toMatch(/line|Zmlyc3Qg/);
  expect(hidden).toContain("[KEY hidden]");
});
