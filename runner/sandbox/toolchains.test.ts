import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { findToolchains } from "./toolchains.ts";

const home = fs.mkdtempSync(path.join(os.tmpdir(), "slipway-home-"));
afterAll(() => fs.rmSync(home, { recursive: true }));

function visible(entries, others) {
  for (const directory of [...entries, ...others]) fs.mkdirSync(path.join(home, directory), { recursive: true });
  const found = findToolchains({ PATH: entries.map((entry) => path.join(home, entry)).join(":") }, home);
  return { ...found, directories: found.directories.map((directory) => path.relative(home, directory)) };
}

test("a Node from nvm comes with its libraries, and without its npmrc", () => {
  const node = ".nvm/versions/node/v20";
  expect(visible([`${node}/bin`], [`${node}/lib`, `${node}/etc`]).directories).toEqual([`${node}/bin`, `${node}/lib`]);
});

test("pyenv comes with its versions, and is told where it is", () => {
  expect(visible([".pyenv/shims"], [".pyenv/versions"])).toMatchObject({
    directories: [".pyenv/shims", ".pyenv/versions"],
    variables: { PYENV_ROOT: path.join(home, ".pyenv") },
  });
});

test("a PATH entry never uncovers the home directory, its data or a project's node_modules", () => {
  const entries = [".", "..", "bin", ".local/bin", "project/node_modules/.bin"];
  expect(visible(entries, ["lib", "src", ".local/lib", ".local/share"]).directories).toEqual(["bin", ".local/bin"]);
});
