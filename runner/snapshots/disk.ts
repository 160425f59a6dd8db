import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import type { Assignment } from "../../protocol/fleet.ts";
import { readJsonFile, writeJsonFile } from "../json-file.ts";
import { log } from "../log.ts";
import { DiskGuard } from "./disk-guard.ts";

const run = promisify(execFile);

export type Scratch = AsyncDisposable & { path: string };

/** A runner's data directory. */
export class Disk {
  readonly guard: DiskGuard;
  readonly #root: string;
  #hasOverlays = false;

  private constructor(root: string) {
    this.#root = root;
    this.guard = new DiskGuard(root);
  }

  static async open(root: string, privileged: boolean): Promise<Disk> {
    const disk = new Disk(root);
    for (const name of ["scratch", "spools", "tasks", "builds", "images", "bundles"])
      fs.mkdirSync(path.join(root, name), { recursive: true });
    for (const leftover of disk.find("scratch/*")) void disk.remove(leftover);
    // Without redirect_dir, which only real root may set, `git mv` of a directory fails on an overlay.
    disk.#hasOverlays = privileged && (await disk.#tryOverlay());
    return disk;
  }

  get hasOverlays(): boolean {
    return this.#hasOverlays;
  }

  build(id: string): string {
    return path.join(this.#root, "builds", id);
  }

  /** One team's copy of an image is never another's, because the edge stores it for each. */
  image(team: string, digest: string): string {
    return path.join(this.#root, "images", `${team}-${digest.slice(-64)}`);
  }

  bundle(team: string, id: string): string {
    return path.join(this.#root, "bundles", `${team}-${id}`);
  }

  task(id: string): string {
    return path.join(this.#root, "tasks", id);
  }

  spool({ kind, id, epoch }: Assignment): string {
    return path.join(this.#root, "spools", `${kind}-${id}-${epoch}.jsonl`);
  }

  find(pattern: string): string[] {
    return fs.globSync(pattern, { cwd: this.#root }).map((found) => path.join(this.#root, found));
  }

  /** A path for something that need not survive the runner. To keep it, rename it. */
  scratch(): string {
    return path.join(this.#root, "scratch", randomUUID());
  }

  scratchDirectory(): Scratch {
    const directory = this.scratch();
    fs.mkdirSync(directory);
    return { path: directory, [Symbol.asyncDispose]: () => this.remove(directory) };
  }

  async removeTask(id: string): Promise<void> {
    for (const spool of this.find(`spools/task-${id}-*`)) fs.rmSync(spool);
    await this.discard(this.task(id));
  }

  /** Tasks that it had before the deployment was restored are ahead of what the edge knows of them. */
  async dropTasksFromBefore(restoredAt: number | undefined): Promise<void> {
    const file = path.join(this.#root, "restored.json");
    if (readJsonFile<number>(file) === restoredAt || restoredAt === undefined) return;
    await Promise.all(this.find("{tasks,spools}/*").map((found) => this.discard(found)));
    writeJsonFile(file, restoredAt);
  }

  /** The name is free at once, and a crash leaves nothing half removed under it. */
  discard(directory: string): Promise<void> {
    if (!fs.existsSync(directory)) return Promise.resolve();
    const scratch = this.scratch();
    fs.renameSync(directory, scratch);
    return this.remove(scratch);
  }

  /** `rm` does not follow the symbolic links of a tenant's tree. What it cannot remove is tried again at the next start. */
  async remove(directory: string): Promise<void> {
    await run("rm", ["-rf", "--one-file-system", directory]).catch((error) =>
      log("error", "A directory could not be removed.", { error }),
    );
  }

  /** Nor does `du`, which also gives a total when files go while it counts. */
  measure(directory: string): Promise<number> {
    return new Promise((resolve) =>
      execFile("du", ["-sxB1", directory], (_error, output) => resolve(Number.parseInt(output, 10) || 0)),
    );
  }

  async #tryOverlay(): Promise<boolean> {
    await using trial = this.scratchDirectory();
    const [lower, files] = [path.join(trial.path, "lower"), path.join(trial.path, "files")];
    fs.mkdirSync(lower);
    return await mountOverlay(files, [lower], trial.path).then(
      () => unmount(files).then(() => true),
      () => false,
    );
  }
}

/** Shows `lowers`, the topmost first, at `target`. Changes go to `upper` in `holder`; without one it is read-only. */
export async function mountOverlay(target: string, lowers: string[], holder?: string): Promise<void> {
  const [upper, work] = holder ? [path.join(holder, "upper"), path.join(holder, "work")] : [];
  for (const directory of [target, upper, work]) if (directory) fs.mkdirSync(directory, { recursive: true });
  // Relative paths keep the data directory's name, commas and all, out of the options and of the sandbox's sight.
  const cwd = path.dirname(target);
  const near = (directory: string): string => path.relative(cwd, directory);
  const writable = upper && work ? `,upperdir=${near(upper)},workdir=${near(work)}` : "";
  const options = `lowerdir=${lowers.map(near).join(":")}${writable},redirect_dir=on,index=off,xino=on,nosuid,nodev`;
  await run("mount", ["--no-mtab", "-t", "overlay", "-o", options, "overlay", near(target)], { cwd });
}

export async function unmount(target: string): Promise<void> {
  await run("umount", ["--lazy", "--no-mtab", target]);
}
