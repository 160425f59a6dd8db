import fs from "node:fs";
import path from "node:path";
import type { Plugin } from "vite";
import { inChinese } from "./languages.ts";

const ROOT = path.join(import.meta.dirname, "../..");

/** Lists the modules that have code in each script, beside the build and so not served. Tests read it. */
export const moduleList: Plugin = {
  name: "module-list",
  writeBundle({ dir = "" }, bundle) {
    const chunks = Object.values(bundle).filter((output) => output.type === "chunk");
    const scripts = chunks.flatMap(({ fileName, modules }) => {
      const sources = Object.entries(modules).flatMap(([id, { renderedLength }]) =>
        renderedLength > 0 ? path.relative(ROOT, id) : [],
      );
      return [fileName, inChinese(fileName)].map((file) => [`/${file}`, sources]);
    });
    fs.writeFileSync(path.join(dir, "../web-modules.json"), JSON.stringify(Object.fromEntries(scripts)));
  },
};
