import { expect, test } from "vitest";
import { contentOf, type Source } from "./source.ts";

const source: Source = {
  id: "task",
  title: "Fix the dates",
  shared: true,
  base: { branch: "main", commit: "a".repeat(40) },
  directory: ".",
  checks: ["npm test"],
  hasRepository: true,
  opening: { prompt: "Fix the dates", attachments: [] },
};

test.each([
  ["has code from a fork", { isUntrusted: true }],
  ["has no starting commit yet", { base: null }],
  ["without a commit", { base: { branch: "main", commit: null } }],
  ["has had no prompt", { opening: undefined }],
  ["has 21 checks", { checks: Array.from({ length: 21 }, (_, index) => `check ${index}`) }],
])("a task is refused that %s", (cause, difference) => {
  expect(() => contentOf({ ...source, ...difference }, {})).toThrow(cause);
});

test("a case of an environment without a repository has no starting commit", () => {
  const bare = { ...source, hasRepository: false, base: { branch: "main", commit: null } };
  expect(contentOf(bare, {})).toMatchObject({ branch: null, commit: null, checks: ["npm test"] });
});
