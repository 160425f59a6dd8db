#!/usr/bin/env node
// Plain JavaScript that Node 20 can run: the rest of the command needs the bundled Node.
import module from "node:module";
import { fail, moveToBundledNode, root } from "./setup/bundled-node.js";

await moveToBundledNode();

const require = module.createRequire(import.meta.url);
const bundle = `${root}/dist/cli/main.cjs`;
if (!require("node:fs").existsSync(bundle))
  fail("The slipway command is not built yet.", "Run `npm run build` in Slipway's folder.");

module.enableCompileCache();
const { main } = require(bundle);
await main(process.argv.slice(2));
