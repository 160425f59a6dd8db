import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import type { Assignment } from "../../protocol/fleet.ts";
import { DiskGuard } from "./disk-guard.ts";

const run = promisify(execFile);

/** A runner's data directory, and the cheapest way in which it can give a workspace its own view of a snapshot. */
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
    const scratch = path.join(root, "scratch");
    for (const directory of [scratch, path.join(root, "spools"), path.join(root, "tasks")])
      fs.mkdirSync(directory, { recursive: true });
    for (const leftover of fs.readdirSync(scratch)) void disk.remove(path.join(scratch, leftover));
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

  task(id: string): string {
    return path.join(this.#root, "tasks", id);
  }

  spool({ kind, id, epoch }: Assignment): string {
    return path.join(this.#root, "spools", `${kind}-${id}-${epoch}.jsonl`);
  }

  /** A path for something that need not survive the runner. To keep it, rename it. */
  scratch(): string {
    return path.join(this.#root, "scratch", randomUUID());
  }

  /** Gives `directory/files` the content of `lower`. A directory that was made before keeps its changes and its kind. */
  async attach(directory: string, lower: string): Promise<void> {
    const files = path.join(directory, "files");
    if (isOverlay(directory) || (this.#hasOverlays && !fs.existsSync(files))) return mountOverlay(directory, lower);
    if (fs.existsSync(files)) return;
    // A copy that is cut short must never be taken for the files.
    const copy = this.scratch();
    await run("cp", ["-a", "--reflink=auto", lower, copy]).catch(async (error) => {
      await this.remove(copy);
      throw error;
    });
    fs.renameSync(copy, files);
  }

  async detach(directory: string): Promise<void> {
    if (isOverlay(directory)) await run("umount", ["--lazy", "--no-mtab", path.join(directory, "files")]);
  }

  async removeTask(id: string): Promise<void> {
    const spools = path.join(this.#root, "spools");
    for (const name of fs.globSync(`task-${id}-*`, { cwd: spools })) fs.rmSync(path.join(spools, name));
    if (!fs.existsSync(this.task(id))) return;
    const scratch = this.scratch();
    fs.renameSync(this.task(id), scratch);
    await this.remove(scratch);
  }

  /** `rm` does not follow the symbolic links of a tenant's tree. What it cannot remove is tried again at the next start. */
  async remove(directory: string): Promise<void> {
    await run("rm", ["-rf", "--one-file-system", directory]).catch((error) => console.error("Runner:", error.message));
  }

  async #tryOverlay(): Promise<boolean> {
    const directory = this.scratch();
    const lower = path.join(directory, "lower");
    fs.mkdirSync(lower, { recursive: true });
    const works = await mountOverlay(directory, lower).then(
      () => true,
      () => false,
    );
    if (works) await this.detach(directory);
    await this.remove(directory);
    return works;
  }
}

const isOverlay = (directory: string): boolean => fs.existsSync(path.join(directory, "upper"));

async function mountOverlay(directory: string, lower: string): Promise<void> {
  for (const name of ["upper", "work", "files"]) fs.mkdirSync(path.join(directory, name), { recursive: true });
  // Relative paths keep the data directory's name, commas and all, out of the options and of the sandbox's sight.
  const options = `lowerdir=${path.relative(directory, lower)},upperdir=upper,workdir=work,redirect_dir=on,index=off,nosuid,nodev`;
  await run("mount", ["--no-mtab", "-t", "overlay", "-o", options, "overlay", "files"], { cwd: directory });
}
