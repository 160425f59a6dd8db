import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { foldersWith, unpackZip } from "./archives.ts";
import { limits } from "./limits.ts";

const zipOf = (...names: string[]) => zipSync(Object.fromEntries(names.map((name) => [name, strToU8("x")])));

test.each(["../a", "a/../../b", "/etc/a", "..\\a", "C:\\a"])("%s leads outside the folder", (name) => {
  expect(() => unpackZip(zipOf("fine", name))).toThrow("leads outside its folder");
});

test("Windows's slashes are read, and what a Mac or Git adds is left out", () => {
  const files = unpackZip(zipOf("a\\SKILL.md", "./b//c", "__MACOSX/a/._SKILL.md", "a/.DS_Store", "a/.git/HEAD"));
  expect([...files.keys()]).toEqual(["a/SKILL.md", "b/c"]);
});

test("a path cannot lead through a file, as it would through a link", () => {
  expect(() => unpackZip(zipOf("link", "link/passwd"))).toThrow("both a file and a folder");
});

test("an archive that unpacks to too much, or is none, is refused", () => {
  expect(() => unpackZip(zipSync({ big: new Uint8Array(limits.unpackedBytes + 1) }, { level: 1 }))).toThrow("may have");
  expect(() => unpackZip(strToU8("name: plain text"))).toThrow("not a ZIP archive");
});

test("a skill within a skill is one of its files", () => {
  const files = unpackZip(zipOf("a/SKILL.md", "a/examples/b/SKILL.md", "c/d/SKILL.md", "c/NOSKILL.md"));
  expect(foldersWith(files, "SKILL.md")).toEqual(["a", "c/d"]);
});
