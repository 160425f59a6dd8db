import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { type Disk, mountOverlay } from "./disk.ts";

const run = promisify(execFile);

/** Beside a copy: each file's inode and time of change, as they were when it was made. */
export const LISTING = "listing";

/**
 * Gives `directory/files` the content of `lowers` in the cheapest way, and says whether that is a mount. A view that
 * was made before keeps its changes and its kind. An overlay keeps them in `holder`.
 */
export async function openView(disk: Disk, directory: string, lowers: string[], holder: string): Promise<boolean> {
  const files = path.join(directory, "files");
  const [lower] = lowers;
  if (!lower) return false;
  if (fs.existsSync(path.join(holder, "upper")) || (disk.hasOverlays && !fs.existsSync(files))) {
    await mountOverlay(files, lowers, holder);
    return true;
  }
  if (fs.existsSync(files)) return false;
  // A copy that is cut short must never be taken for the files.
  await using scratch = disk.scratchDirectory();
  const copy = path.join(scratch.path, "files");
  await run("cp", ["-a", "--reflink=auto", lower, copy]);
  await run("find", [copy, "-fprintf", path.join(directory, LISTING), "%i %C@ %P\\0"]);
  fs.renameSync(copy, files);
  return false;
}
