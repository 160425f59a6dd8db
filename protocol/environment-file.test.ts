import { expect, test } from "vitest";
import { withDefaults } from "./environment-defaults.ts";
import { EnvironmentFile, writeEnvironmentFile } from "./environment-file.ts";
import { readToml } from "./toml.ts";

const read = (text: string) => EnvironmentFile.parse(readToml(text));

const file = EnvironmentFile.parse({
  name: "api",
  repositories: [{ url: "https://example.test/api.git", branch: "next" }, { url: "https://example.test/lib.git" }],
  setup: "\necho \\n 'a'\nnpm ci # '",
  maintenance: `echo ${"'".repeat(3)}\n\x1b`,
  checks: ['test "a"', "a\nb"],
  services: [{ name: "web", command: "npm start", port: 3000 }],
  variables: { A: "é\r\n" },
  resources: { cpus: 0.5 },
  rebuildSchedule: "0 3 * * *",
  secrets: [{ name: "TOKEN", kind: "network", hosts: ["*.example.test"] }],
});

test.each([
  ["as it is", (text) => text],
  ["saved on Windows", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
])("an exported file reads back the same %s", (_how, save) => {
  const again = read(save(writeEnvironmentFile(file)));
  expect([again.name, again.secrets, withDefaults(again)]).toEqual([file.name, file.secrets, withDefaults(file)]);
});

test("a fault is named by its line, and a misspelt part by its name", () => {
  expect(() => read('name = "a"\nsetup = npm ci')).toThrow("not TOML at line 2");
  expect(() => read("check = []")).toThrow("check");
});

test.each([
  ["* * * * *", "more often than once an hour"],
  ["daily", "must be a cron expression"],
])("the schedule %s is refused", (rebuildSchedule, fault) => {
  expect(EnvironmentFile.safeParse({ rebuildSchedule }).error.message).toContain(fault);
});
