import fs from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import zlib from "node:zlib";
import tar from "tar-stream";
import manifest from "#package" with { type: "json" };
import { CLIENT_PACKAGE } from "../../protocol/start-command.ts";
import { inCheckout } from "../checkout.ts";

const LAUNCHER = ["LICENSE", "cli/slipway.js", "cli/setup/bundled-node.js"];

/** Packs the dist/ in `output` as an npm package that runs on Node alone, and leaves only that there. */
export async function packClient(output: string): Promise<void> {
  const { version, license, type, engines, bin, imports, exports, optionalDependencies } = manifest;
  const description = "The command line of Slipway, an open cloud for Codex tasks";
  // The client's declarations are written in zod's types.
  const needs = { engines, dependencies: { zod: manifest.dependencies.zod }, optionalDependencies };
  const own = { name: "slipway-cli", version, description, license, type, bin, imports, exports, ...needs };
  const pack = tar.pack();
  const add = (name: string, content: string | Buffer): void =>
    void pack.entry({ name: `package/${name}`, mtime: new Date(0) }, content);
  add("package.json", JSON.stringify(own, null, 2));
  for (const name of LAUNCHER) add(name, fs.readFileSync(inCheckout(name)));
  for (const name of fs.globSync("dist/**/*.{js,cjs,d.ts}", { cwd: output }).sort()) {
    add(name, fs.readFileSync(path.join(output, name)));
  }
  fs.rmSync(path.join(output, "dist"), { recursive: true });
  pack.finalize();
  await pipeline(pack, zlib.createGzip(), fs.createWriteStream(path.join(output, CLIENT_PACKAGE)));
}
