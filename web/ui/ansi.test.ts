import { expect, test } from "vitest";
import { parseAnsi } from "./ansi.ts";

const plain = (output: string): string =>
  parseAnsi(output)
    .map((span) => span.text)
    .join("");

test("colours last until they are reset", () => {
  expect(parseAnsi("a\x1b[1;31mb\nc\x1b[39md\x1b[me")).toEqual([
    { text: "a" },
    { text: "b\nc", bold: true, color: "var(--color-bad)" },
    { text: "d", bold: true },
    { text: "e" },
  ]);
});

test("the numbers of an extended colour are not read as codes of their own", () => {
  expect(parseAnsi("\x1b[48;2;1;3;4;38;5;2mx")).toEqual([{ text: "x", color: "var(--color-good)" }]);
});

test("a progress bar leaves its last drawing, and CRLF is one line break", () => {
  expect(plain("10%\r50%\r100%\r\nnext\x1b[2K\x1b[1Gdone\r\n")).toBe("100%\ndone\n");
});

test("titles, links, cursor moves and a sequence cut by the stream leave no trace", () => {
  expect(plain("\x1b]0;title\x07\x1b]8;;https://a.test\x1b\\link\x1b]8;;\x1b\\\x1b[?25l\x1b(B!\x1b[3")).toBe("link!");
});
