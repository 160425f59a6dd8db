import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

export type Files = Record<string, string | Uint8Array>;

/** Test workers are ended without an exit event, so under vitest the run's set-up owns the root. */
let root = process.env.SLIPWAY_TEST_SCRATCH;

/** Under /var/tmp, because Codex refuses a home under /tmp. Others may pass through, for tests that change user. */
export function makeScratchRoot(): string {
  const directory = fs.mkdtempSync("/var/tmp/slipway-test-");
  fs.chmodSync(directory, 0o711);
  return directory;
}

export function removeScratchRoot(directory: string): void {
  // Overlay work directories and some package caches are not writable even for their owner.
  if (process.getuid?.() !== 0) execFileSync("chmod", ["-R", "u+rwX", directory]);
  fs.rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
}

/** Removes what it can now, beside other tests, so that the run's end does not wait for it all. */
export function discard(directory: string): Promise<void> {
  if (process.env.SLIPWAY_TEST_KEEP) return Promise.resolve();
  return new Promise((resolve) => execFile("rm", ["-rf", "--one-file-system", directory], () => resolve()));
}

export function writeFiles(directory: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(directory, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }
}

/** A new directory that holds `files`. It is removed when the run ends. */
export function scratchDirectory(files: Files = {}): string {
  if (!root) {
    const own = makeScratchRoot();
    process.on("exit", () => removeScratchRoot(own));
    root = own;
  }
  const directory = fs.mkdtempSync(`${root}/`);
  writeFiles(directory, files);
  return directory;
}

export function scratchFile(name: string, content: Files[string]): string {
  return path.join(scratchDirectory({ [name]: content }), name);
}
