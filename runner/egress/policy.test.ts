import { expect, test } from "vitest";
import { Blocked, judge } from "./policy.ts";

function verdict(mode, host, port = 443) {
  const access = judge({ mode, hosts: ["*.corp.test", "db.test:5432"], secrets: [] }, { host, port });
  if (access instanceof Blocked) return access.blocked.reason;
  return `${access.isDownloadOnly ? "download" : "any"} ${access.reach}`;
}

test.each([
  ["off", "a.corp.test", 443, "off"],
  ["off", "pypi.org", 443, "off"],
  ["registries", "pypi.org", 443, "download opened"],
  ["registries", "pypi.org", 22, "unlisted"],
  ["registries", "pypi.org.evil.test", 443, "unlisted"],
  ["registries", "a.b.corp.test", 443, "any opened"],
  ["hosts", "pypi.org", 443, "unlisted"],
  ["hosts", "corp.test", 443, "unlisted"],
  ["hosts", "evilcorp.test", 443, "unlisted"],
  ["hosts", "db.test", 5432, "any opened"],
  ["hosts", "db.test", 443, "unlisted"],
  ["public", "anything.test", 8080, "any public"],
  ["public", "pypi.org", 443, "any opened"],
])("under %s, %s:%i is: %s", (mode, host, port, expected) => {
  expect(verdict(mode, host, port)).toBe(expected);
});
