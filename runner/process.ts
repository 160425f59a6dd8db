import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import path from "node:path";
import type { Invocation, RunnerOptions } from "./options.ts";
import { packageRoot } from "./paths.ts";

export const isPrivileged = (): boolean => process.geteuid?.() === 0;

/**
 * Starts the runner in a mount namespace of its own, so that its overlays vanish with it however it ends. Without
 * root a user namespace comes too, which lets it open listeners in its sandboxes' networks.
 */
export function spawnInNamespace(invocation: Invocation, stdio: StdioOptions): ChildProcess {
  const namespaces = invocation.privileged ? ["--mount"] : ["--user", "--map-root-user", "--mount"];
  const program = [process.execPath, path.join(packageRoot, "dist/runner/main.js")];
  const child = spawn("unshare", [...namespaces, ...program], { stdio, detached: true });
  // The pipe stays open: its end tells the runner that this process is gone. If the runner goes first, its exit says why.
  child.stdin?.on("error", () => {}).write(`${JSON.stringify(invocation)}\n`);
  return child;
}

export function spawnRunner(options: RunnerOptions): ChildProcess {
  return spawnInNamespace({ mode: "run", options, privileged: isPrivileged() }, ["pipe", "inherit", "inherit"]);
}
