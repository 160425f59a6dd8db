import { execFile } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";
import { inCheckout } from "../checkout.ts";
import { packClient } from "./client-package.ts";
import { bundleCommand } from "./command-bundle.ts";
import { toolEnvironment } from "./tools.ts";

/** One folder of dist/. */
export type Part = {
  name: string;
  /** The files and folders of the checkout that its output depends on, besides those that all parts share. */
  inputs: string[];
  build(output: string): Promise<unknown>;
};

/** Keeps the tool's output for the error, because parts are built side by side. */
async function quietly(command: string, args: string[]): Promise<void> {
  await promisify(execFile)(command, args, { cwd: inCheckout(), env: toolEnvironment });
}

function bundleForNode(entry: string, output: string, ...flags: string[]): Promise<void> {
  return quietly("esbuild", [
    entry,
    `--outdir=${output}`,
    "--bundle",
    "--format=esm",
    "--platform=node",
    "--target=node24",
    "--sourcemap",
    // CommonJS dependencies require Node's modules at run time.
    '--banner:js=import { createRequire as createBundleRequire } from "node:module"; const require = createBundleRequire(import.meta.url);',
    ...flags,
  ]);
}

/** The client that programs import. They run it on their own Node, and their compiler reads its declarations. */
async function buildLibrary(output: string): Promise<void> {
  await Promise.all([
    bundleForNode("cli/client/index.ts", output, "--target=node20"),
    quietly("tsc", ["--project", "cli/client", "--outDir", `${output}/types`]),
  ]);
}

export const parts: Part[] = [
  {
    name: "worker",
    inputs: ["workers", "drizzle", "wrangler.toml"],
    build(output) {
      // wrangler wants the assets folder to exist, although a dry run uploads nothing.
      fs.mkdirSync(`${output}/assets`);
      return quietly("wrangler", ["deploy", "--dry-run", "--outdir", output, "--assets", `${output}/assets`]);
    },
  },
  {
    name: "web",
    inputs: ["web"],
    build: (output) => quietly("vite", ["build", "--config", "web/vite.config.ts", "--outDir", output]),
  },
  { name: "cli", inputs: ["cli", "runner"], build: bundleCommand },
  {
    name: "client",
    inputs: ["cli", "runner"],
    async build(output) {
      await Promise.all([bundleCommand(`${output}/dist/cli`), buildLibrary(`${output}/dist/library`)]);
      await packClient(output);
    },
  },
  { name: "library", inputs: ["cli"], build: buildLibrary },
  { name: "runner", inputs: ["runner"], build: (output) => bundleForNode("runner/main.ts", output) },
];
