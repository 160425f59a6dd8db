import { expect, test } from "vitest";
import { parserOf } from "../markdown/highlight.tsx";
import { colourHunks, slicePieces } from "./colours.ts";
import { parseHunks } from "./hunks.ts";

test("a line is coloured as part of its own side, and keeps its text", async () => {
  const hunks = parseHunks(
    "@@ -1,3 +1,3 @@\n-/* off\r\n+// on\r\n const a = 1;\r\n-const b = 2; */\r\n+const b = 3;\r\n",
  );
  const colours = colourHunks(hunks, await parserOf("js"));
  const { lines } = hunks[0];
  const firstColours = lines.map((line) => colours.get(line).find(({ text }) => text !== "").className);
  expect(firstColours).toEqual(["hljs-comment", "hljs-comment", "hljs-keyword", "hljs-comment", "hljs-keyword"]);
  for (const line of lines)
    expect(
      colours
        .get(line)
        .map(({ text }) => text)
        .join(""),
    ).toBe(line.text);
});

test("a slice cuts through pieces", () => {
  const pieces = [{ text: "let", className: "keyword" }, { text: " a = " }, { text: "10", className: "number" }];
  expect(slicePieces(pieces, 1, 5)).toEqual([{ text: "et", className: "keyword" }, { text: " a" }]);
  expect(slicePieces(pieces, 9, 10)).toEqual([{ text: "0", className: "number" }]);
});
