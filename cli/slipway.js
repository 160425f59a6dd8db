#!/usr/bin/env node
// Plain JavaScript that Node 20 can run: the rest of the command needs the bundled Node.
import fs from "node:fs";
import module from "node:module";
import { fail, moveToBundledNode } from "./setup/bundled-node.js";

await moveToBundledNode();

const bundle = new URL("../dist/cli/main.js", import.meta.url);
if (!fs.existsSync(bundle)) fail("The slipway command is not built yet.", "Run `npm run build` in Slipway's folder.");

module.enableCompileCache();
const { main } = await import(bundle.href);
await main(process.argv.slice(2));
