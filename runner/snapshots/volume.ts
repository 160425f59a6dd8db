import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);

const MIB = 1024 * 1024;
const IMAGE = "volume.img";
const MOUNT_POINT = "volume";

type Room = { bytes: number; files: number };

const BALLAST: Room = { bytes: 32 * MIB, files: 256 };
/** Writes begin to fail a little before nothing is left. */
const NEARLY_NOTHING: Room = { bytes: 4 * MIB, files: 8 };

const JOURNAL_MIB = 8;
/** The share of an image that goes to inode tables and to what ext4 holds back. */
const OVERHEAD = 0.035;

/** Nothing is written that a sparse file already reads as zeros. */
const FORMAT = [
  ...["-q", "-F", "-b", "4096", "-I", "256", "-i", "8192", "-m", "0", "-J", `size=${JOURNAL_MIB}`],
  ...["-O", "^resize_inode,sparse_super2", "-E", "nodiscard,lazy_itable_init=1,lazy_journal_init=1,num_backup_sb=0"],
];

/**
 * A file system of a fixed size in a sparse file, which is a task's disk quota. Its ballast holds room back, so that a
 * task that has filled it can still start and delete things.
 */
export class Volume {
  #directory: string;
  #closed: Promise<unknown> | undefined;

  private constructor(directory: string) {
    this.#directory = directory;
  }

  /** A volume that was made before keeps its files and its size. */
  static async open(directory: string, sizeMib: number): Promise<Volume> {
    const volume = new Volume(directory);
    fs.mkdirSync(volume.path, { recursive: true });
    if (!fs.existsSync(path.join(directory, IMAGE))) await format(path.join(directory, IMAGE), sizeMib);
    // The loop device goes with the mount, and the mount with the runner's namespace.
    const options = "loop,discard,noinit_itable,noatime,nosuid,nodev";
    await run("mount", ["--no-mtab", "-t", "ext4", "-o", options, IMAGE, MOUNT_POINT], { cwd: directory });
    await volume.renewBallast().catch(async (error) => {
      await volume.close();
      throw error;
    });
    return volume;
  }

  get path(): string {
    return path.join(this.#directory, MOUNT_POINT);
  }

  get isFull(): boolean {
    return !this.#has(NEARLY_NOTHING);
  }

  /** Tells it that its directory has been renamed. */
  moveTo(directory: string): void {
    this.#directory = directory;
  }

  freeBallast(): void {
    fs.rmSync(this.#ballast, { recursive: true, force: true });
  }

  /** Does nothing unless as much room would be left as the ballast takes. */
  async renewBallast(): Promise<void> {
    const weight = path.join(this.#ballast, "weight");
    if (fs.existsSync(weight) || !this.#has({ bytes: 2 * BALLAST.bytes, files: 2 * BALLAST.files })) return;
    fs.mkdirSync(this.#ballast, { recursive: true, mode: 0o700 });
    for (let index = 0; index < BALLAST.files; index++) fs.writeFileSync(path.join(this.#ballast, String(index)), "");
    await run("fallocate", ["--length", String(BALLAST.bytes), weight]);
  }

  async close(): Promise<void> {
    this.#closed ??= run("umount", ["--lazy", "--no-mtab", this.path]);
    await this.#closed;
  }

  get #ballast(): string {
    return path.join(this.path, "ballast");
  }

  #has({ bytes, files }: Room): boolean {
    const { bavail, bsize, ffree } = fs.statfsSync(this.path);
    return bavail * bsize >= bytes && ffree >= files;
  }
}

async function format(image: string, sizeMib: number): Promise<void> {
  // One that is cut short must never be taken for the volume.
  const unfinished = `${image}.new`;
  const reserveMib = Math.min(16, sizeMib / 25);
  const totalMib = Math.ceil((sizeMib + BALLAST.bytes / MIB + JOURNAL_MIB + reserveMib) / (1 - OVERHEAD));
  fs.writeFileSync(unfinished, "", { mode: 0o600 });
  fs.truncateSync(unfinished, totalMib * MIB);
  await run("mkfs.ext4", [...FORMAT, unfinished], { env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` } });
  fs.renameSync(unfinished, image);
}
