import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { CONTAINER_IDS } from "./description.ts";
import { readMountTable } from "./mount-table.ts";

const run = promisify(execFile);

/** Empty to the rest of the machine: each runner mounts its own here. */
const STAGE = "/run/slipway";

/**
 * Arranges the runner's private mounts for containers. A container's root user must be able to walk to its root
 * directory, so the data directory appears at `root`, clear of its parents' modes. `bundles` vanishes with the runner.
 */
export async function prepareStage(directory: string): Promise<{ root: string; bundles: string }> {
  const [root, bundles] = [path.join(STAGE, "data"), path.join(STAGE, "bundles")];
  // No account of the machine is in this group.
  fs.chownSync(directory, 0, CONTAINER_IDS.first);
  fs.chmodSync(directory, 0o710);

  // Opened first, in case it lies under the stage.
  const opened = fs.openSync(directory, "r");
  fs.mkdirSync(STAGE, { recursive: true });
  await run("mount", ["--no-mtab", "-t", "tmpfs", "-o", "mode=711,nosuid,nodev", "slipway", STAGE]);
  for (const each of [root, bundles]) fs.mkdirSync(each, { mode: 0o711 });
  await run("mount", ["--no-mtab", "--no-canonicalize", "--rbind", `/proc/${process.pid}/fd/${opened}`, root]);
  fs.closeSync(opened);

  // A container's /dev is a copy, in which the loop devices that volumes add would never appear.
  if (readMountTable().find(({ point }) => point === "/dev")?.type !== "devtmpfs") {
    await run("mount", ["--no-mtab", "-t", "devtmpfs", "devtmpfs", "/dev"]);
  }
  return { root, bundles };
}
