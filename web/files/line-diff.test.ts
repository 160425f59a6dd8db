import { expect, test } from "vitest";
import { editsBetween, merge, patchBetween, withEdits } from "./line-diff.ts";

const text = (letters: string): string => [...letters].map((letter) => `${letter}\n`).join("");

test("the edits between any two short texts turn the one into the other", () => {
  const texts = Array.from({ length: 121 }, (_, index) => [...(index + 1).toString(3).slice(1)]);
  for (const before of texts) {
    for (const after of texts) expect(withEdits(before, editsBetween(before, after))).toEqual(after);
  }
});

test("distant changes are separate edits", () => {
  expect(editsBetween([..."abcdef"], [..."aXcdf"])).toEqual([
    { from: 1, to: 2, lines: ["X"] },
    { from: 4, to: 5, lines: [] },
  ]);
});

test("a rewrite too large to search is one edit between the common ends", () => {
  const lines = (word: string): string[] => ["top", ...Array.from({ length: 5000 }, (_, at) => word + at), "end"];
  const edits = editsBetween(lines("old"), lines("new"));
  expect(edits).toEqual([{ from: 1, to: 5001, lines: lines("new").slice(1, -1) }]);
});

test("a merge takes both sides' changes, a shared one once, and refuses those that collide", () => {
  expect(merge(text("abcde"), text("AbCde"), text("abCdeF"))).toBe(text("AbCdeF"));
  expect(merge(text("abc"), text("aXc"), text("aYc"))).toBeUndefined();
  expect(merge(text("abc"), text("abcX"), text("abcY"))).toBeUndefined();
});

test("a patch numbers its hunks on both sides, and repeats no line of context", () => {
  const patch = patchBetween(text("abcdefghijklmn"), text("XaBcdefghijklm"));
  expect(patch.split("\n").join("|")).toBe("@@ -1 +1 @@|+X| a|-b|+B| c| d| e|@@ -11 +12 @@| k| l| m|-n");
});
