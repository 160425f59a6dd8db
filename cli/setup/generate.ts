import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { SlipwayError } from "../../protocol/errors.ts";
import { inCheckout } from "../checkout.ts";
import { askCodexForKeys } from "./codex-keys.ts";
import { runTool, toolEnvironment } from "./tools.ts";

const CODEX_TYPES = "protocol/codex";

/** Generated files that are new, changed or gone, as against Git's index. */
function unrecordedFiles(): string[] {
  const args = ["ls-files", "--others", "--modified", "--", CODEX_TYPES, ":(glob)drizzle/*/**"];
  return execFileSync("git", args, { cwd: inCheckout(), encoding: "utf8" }).split("\n").filter(Boolean);
}

async function generateCodexTypes(): Promise<void> {
  // Codex refuses a home under /tmp, and the user's own must not colour the output.
  fs.mkdirSync(inCheckout("dist"), { recursive: true });
  const scratch = fs.mkdtempSync(inCheckout("dist/codex-"));
  try {
    runTool("codex", ["app-server", "generate-ts", "--experimental", "--out", `${scratch}/types`], {
      CODEX_HOME: scratch,
    });
    const keys = (await askCodexForKeys(scratch)).map((key) => JSON.stringify(key));
    fs.writeFileSync(`${scratch}/types/config-keys.json`, `[\n${keys.join(",\n")}\n]\n`);
    fs.rmSync(inCheckout(CODEX_TYPES), { recursive: true, force: true });
    fs.renameSync(`${scratch}/types`, inCheckout(CODEX_TYPES));
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** drizzle-kit asks about renames on the terminal, and exits with 0 also when it fails. */
function generateMigration(config: string): void {
  const { status, stderr } = spawnSync("drizzle-kit", ["generate", "--config", config], {
    cwd: inCheckout(),
    env: toolEnvironment,
    stdio: ["inherit", "inherit", "pipe"],
    encoding: "utf8",
  });
  if (status === 0 && !/error/i.test(stderr)) return;
  const message = `drizzle-kit failed on ${config}.\n${stderr ?? ""}`;
  throw new SlipwayError("internal", message, "Run `npm run generate` in a terminal, and fix what it reports.");
}

/** Writes Codex's types and keys, and the migrations. With `check`, fails unless Git has them just so. */
export async function generate({ check }: { check: boolean }): Promise<void> {
  await generateCodexTypes();
  for (const config of fs.globSync("drizzle/*.config.ts", { cwd: inCheckout() }).sort()) {
    generateMigration(config);
  }
  const stale = check ? unrecordedFiles() : [];
  if (stale.length === 0) return;
  const message = `These generated files were stale:\n${stale.map((file) => `  ${file}`).join("\n")}`;
  throw new SlipwayError("internal", message, "They are up to date now. Review and commit them.");
}
