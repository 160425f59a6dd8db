import { expect, test } from "vitest";
import { parseDotenv, writeDotenv } from "./dotenv.ts";

test.each([
  ["\uFEFFA=1\r\n\r\n# note\r\nB=2", { A: "1", B: "2" }],
  ["export A = one two  # note\n\tB=\n", { A: "one two", B: "" }],
  ["A=pass#word\nB=a=b==", { A: "pass#word", B: "a=b==" }],
  ['A="say \\"hi\\"\\n" # note\nB=\'$HOME \\n\'', { A: 'say "hi"\n', B: "$HOME \\n" }],
  ['KEY="first\r\n# second"\r\nB=`x`', { KEY: "first\n# second", B: "x" }],
  ['A={"a": "b"}\nA=later\nB=C:\\new', { A: "later", B: "C:\\new" }],
])("%j is read", (text, variables) => {
  expect(parseDotenv(text)).toEqual(variables);
});

test.each([
  ["A=1\nhunter2\n", "Line 2 is not NAME=value."],
  ['A=1\n\nB="hunter2\nC=3', "Line 3 opens a quote that does not end with its value."],
  ["A=“hunter2”", "Line 1 opens a quote that does not end with its value."],
  ["A\0=\x001\0", "Line 1 has a NUL character."],
])("%j is refused by its line, without its value", (text, message) => {
  expect(() => parseDotenv(text)).toThrow(new RegExp(`^${message}$`));
});

test("what is written reads back the same", () => {
  const variables = { A: ' "a" \\n #b\r\nc ', B: "", C: "#", D: "'", E: "plain text" };
  expect(parseDotenv(writeDotenv(variables))).toEqual(variables);
});
