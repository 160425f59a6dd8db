import { createRequire } from "node:module";
import path from "node:path";

const require = createRequire(import.meta.url);

/** The checkout or installed package, from source and from a bundle alike. */
export const packageRoot = path.dirname(require.resolve("#package"));

/** The pinned Codex for this machine: `bin/codex`, `codex-path/rg` and `codex-resources/bwrap`. */
export function codexDirectory(): string {
  const platformPackage = path.dirname(require.resolve(`@openai/codex-linux-${process.arch}/package.json`));
  return path.join(platformPackage, "vendor", `${process.arch === "arm64" ? "aarch64" : "x86_64"}-unknown-linux-musl`);
}
