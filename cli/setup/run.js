// What the npm scripts call: `run.js STEP [ARGUMENTS]`. It starts on Node 20, with nothing installed.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fail, moveToBundledNode, root } from "./bundled-node.js";
import { install } from "./install.js";

/** Runs `work` while no other set-up does. The kernel drops the lock however this process ends. */
async function exclusively(work) {
  const descriptor = fs.openSync(path.join(root, "cli/setup"), "r");
  const flock = (...flags) => spawnSync("flock", [...flags, "3"], { stdio: ["ignore", "ignore", 2, descriptor] });
  if (flock("--nonblock").status === 1) {
    console.error("Waiting for another set-up of this checkout to finish.");
    flock();
  }
  try {
    await work();
  } finally {
    fs.closeSync(descriptor);
  }
}

const steps = {
  async install() {},
  async build(parts) {
    const { build } = await import("./build.ts");
    await exclusively(() => build(parts));
  },
  async browser() {
    await steps.build([]);
    const { installChromium } = await import("./chromium.ts");
    await exclusively(installChromium);
  },
  async system() {
    const { installSystemTools } = await import("./system-tools.ts");
    await exclusively(installSystemTools);
    await steps.browser();
  },
  async distribute([directory]) {
    await steps.build([]);
    const { distribute } = await import("./distribution.ts");
    distribute(directory);
  },
  async generate(flags) {
    const { generate } = await import("./generate.ts");
    await generate({ check: flags.includes("--check") });
  },
  async start(flags) {
    await steps.build([]);
    // npm moves to the package's root, but paths in the flags mean what they meant at the prompt.
    process.chdir(process.env.INIT_CWD ?? ".");
    const { main } = await import("../../dist/cli/main.cjs");
    await main(["up", ...flags]);
  },
};

await exclusively(install);
await moveToBundledNode();
const [step, ...rest] = process.argv.slice(2);
await steps[step](rest).catch((error) => fail(error.message, error.hint ?? error.stack));
