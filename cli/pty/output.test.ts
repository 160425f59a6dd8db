import { expect, test } from "vitest";
import { Output } from "./output.ts";

const show = (output: Output, ...chunks: string[]): string =>
  Buffer.concat(chunks.map((chunk) => output.take(Buffer.from(chunk)))).toString();

test("a new connection's replay adds only what has not been shown", () => {
  const output = new Output(false);
  output.begin({ offset: 0, replayBytes: 0 });
  expect(show(output, "abcde")).toBe("abcde");
  expect(output.begin({ offset: 1, replayBytes: 6 })).toBe(0);
  expect(show(output, "bc", "defg", "h")).toBe("fgh");
});

test("output that was no longer kept is counted", () => {
  const output = new Output(false);
  output.begin({ offset: 0, replayBytes: 0 });
  show(output, "abc");
  expect(output.begin({ offset: 10, replayBytes: 2 })).toBe(7);
  expect(show(output, "kl")).toBe("kl");
});

test("old queries are left out, also when split, and colours and new queries pass", () => {
  const output = new Output(true);
  const history = ["é\x1b[31m\x1b[", "6n\x1b]11;?\x07\x1b[>c"];
  expect(output.begin({ offset: 100, replayBytes: Buffer.byteLength(history.join("")) })).toBe(0);
  expect(show(output, history[0], `${history[1]}\x1b[6n`)).toBe("é\x1b[31m\x1b[6n");
});

test("the first queries of a terminal that was just opened are still to be answered", () => {
  const output = new Output(false);
  output.begin({ offset: 0, replayBytes: 4 });
  expect(show(output, "\x1b[6n")).toBe("\x1b[6n");
});
