import { expect, test } from "vitest";
import { pairUp, parseHunks } from "./hunks.ts";
import { changedWords } from "./words.ts";

function marked(patch: string): (string[] | undefined)[] {
  const lines = parseHunks(patch).flatMap((hunk) => hunk.lines);
  const marks = changedWords(pairUp(lines));
  return lines.map((line) => marks.get(line)?.map(({ start, end }) => line.text.slice(start, end)));
}

test("lines are numbered on both sides, even those that look like a file's header", () => {
  const patch = "--- a/f\n+++ b/f\n@@ -7,2 +9,2 @@ main\n same\n--- gone\n\\ No newline at end of file\n+++ new\n";
  expect(parseHunks(patch)).toEqual([
    {
      header: "@@ -7,2 +9,2 @@ main",
      lines: [
        { kind: "context", text: "same", oldNumber: 7, newNumber: 9 },
        { kind: "removed", text: "-- gone", oldNumber: 8 },
        { kind: "note", text: "No newline at end of file" },
        { kind: "added", text: "++ new", newNumber: 10 },
      ],
    },
  ]);
});

test("the second part of a file that changed its type has headers of its own", () => {
  const patch = "@@ -1 +0,0 @@\n-text\ndiff --git a/f b/f\n--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+target\n";
  expect(parseHunks(patch).map(({ lines }) => lines.map(({ text }) => text))).toEqual([["text"], ["target"]]);
});

test("a replaced line marks the whole words that differ", () => {
  expect(marked("@@ -1 +1 @@\n-let count = 1;\n+let counter = 1;\n")).toEqual([["count"], ["counter"]]);
  expect(marked("@@ -1 +1 @@\n-a 😀 b\n+a 😁 b\n")).toEqual([["😀"], ["😁"]]);
  expect(marked("@@ -1 +1 @@\n-f(a, same, b)\n+f(x, same, y)\n")).toEqual([
    ["a", "b"],
    ["x", "y"],
  ]);
});

test("a changed line ending is marked", () => {
  expect(marked("@@ -1 +1 @@\n-line\r\n+line\n")).toEqual([["\r"], []]);
});

test("a split view has each removed line beside the one that took its place", () => {
  const [{ lines }] = parseHunks("@@ -1,4 +1,4 @@\n same\n-one\n-two\n+uno\n end\n+more\n");
  expect(pairUp(lines).map((pair) => [pair.old?.text, pair.new?.text])).toEqual([
    ["same", "same"],
    ["one", "uno"],
    ["two", undefined],
    ["end", "end"],
    [undefined, "more"],
  ]);
});
