import { expect, test } from "vitest";
import { roleOf, scriptsOf } from "./file-roles.ts";

const scripts = scriptsOf(["./ci/lint && bash scripts/verify.sh", "grep -q good value.txt"]);

test.each([
  [".github/workflows/ci.yml", "workflow"],
  [".gitlab-ci.yml", "workflow"],
  ["docs/.github/workflows/ci.yml", null],
  ["packages/web/package.json", "checks"],
  ["ci/lint", "checks"],
  ["scripts/verify.sh", "checks"],
  ["value.txt", null],
  ["src/cart.test.ts", "test"],
  ["pkg/cart_test.go", "test"],
  ["src/CartTest.java", "test"],
  ["tests/data.json", "test"],
  ["src/latest.ts", null],
  ["src/contest/entry.ts", null],
])("%s has the role %s", (path, role) => {
  expect(roleOf(path, scripts)).toBe(role);
});
