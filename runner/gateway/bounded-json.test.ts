import { expect, test } from "vitest";
import { parseJson } from "./bounded-json.ts";

test("brackets and quotes within strings do not count", () => {
  const value = { path: "C:\\", code: '"[{,'.repeat(600_000) };
  expect(parseJson(JSON.stringify(value))).toEqual(value);
});

test.each([
  ["too many values", `["\\\\",${"{},".repeat(600_000)}0]`],
  ["too deep a nesting", "[".repeat(300) + "]".repeat(300)],
  ["an open string", '{"a'],
])("text with %s gives nothing", (_fault, text) => {
  expect(parseJson(text)).toBeUndefined();
});
