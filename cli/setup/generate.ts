import fs from "node:fs";
import { SlipwayError } from "../../protocol/errors.ts";
import { inCheckout } from "../checkout.ts";
import { runTool } from "./tools.ts";

const CODEX_TYPES = "protocol/codex";

function generatedFiles(): Map<string, string> {
  const files = fs.globSync([`${CODEX_TYPES}/**/*.*`, "drizzle/*/**/*.*"], { cwd: inCheckout() });
  return new Map(files.map((file) => [file, fs.readFileSync(inCheckout(file), "utf8")]));
}

function generateCodexTypes(): void {
  // Codex refuses a home under /tmp, and the user's own must not colour the output.
  fs.mkdirSync(inCheckout("dist"), { recursive: true });
  const scratch = fs.mkdtempSync(inCheckout("dist/codex-"));
  try {
    runTool("codex", ["app-server", "generate-ts", "--experimental", "--out", `${scratch}/types`], {
      CODEX_HOME: scratch,
    });
    fs.rmSync(inCheckout(CODEX_TYPES), { recursive: true, force: true });
    fs.renameSync(`${scratch}/types`, inCheckout(CODEX_TYPES));
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** Writes Codex's types and the migrations. With `check`, fails if that added, changed or removed a file. */
export function generate({ check }: { check: boolean }): void {
  const before = generatedFiles();
  generateCodexTypes();
  for (const config of fs.globSync("drizzle/*.config.ts", { cwd: inCheckout() }).sort()) {
    runTool("drizzle-kit", ["generate", "--config", config]);
  }
  const after = generatedFiles();
  const stale = [...new Set([...before.keys(), ...after.keys()])].filter(
    (file) => before.get(file) !== after.get(file),
  );
  if (!check || stale.length === 0) return;
  const message = `These generated files were stale:\n${stale.map((file) => `  ${file}`).join("\n")}`;
  throw new SlipwayError("internal", message, "They are up to date now. Review and commit them.");
}
