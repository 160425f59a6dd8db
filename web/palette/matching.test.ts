import { expect, test } from "vitest";
import { matching } from "./matching.ts";

const find = (query: string): string[] =>
  matching(["Rewrite the cache", "Show the changes", "Change the port", "显示变更"], query, (title) => title);

test("a title's start ranks above a word's start, and that above a word's middle", () => {
  expect(find("CH")).toEqual(["Change the port", "Show the changes", "Rewrite the cache"]);
});

test("every word must match, in any order and any script", () => {
  expect(find("changes show")).toEqual(["Show the changes"]);
  expect(find("变更")).toEqual(["显示变更"]);
  expect(find(" ")).toHaveLength(4);
});
