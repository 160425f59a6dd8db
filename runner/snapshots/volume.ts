import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);

const MIB = 1024 * 1024;
const IMAGE = "volume.img";
const MOUNT_POINT = "volume";

type Room = { bytes: number; files: number };

const BALLAST: Room = { bytes: 64 * MIB, files: 256 };
/** One large file holds the bytes, and empty ones the inodes. */
const WEIGHT = "weight";
const BALLAST_FILES = Array.from({ length: BALLAST.files }, (_, index) => String(index));
/** Half of less than this would not be room enough for Codex to start. */
const LAST_BALLAST_BYTES = 8 * MIB;
/** Writes begin to fail a little before nothing is left. */
const NEARLY_NOTHING: Room = { bytes: 4 * MIB, files: 8 };

/** Processes that are ended give a little back, which is no longer "full" but too little for Codex to start. */
const TOO_LITTLE_TO_START: Room = { bytes: 8 * MIB, files: 64 };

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

  get isTight(): boolean {
    return !this.#has(TOO_LITTLE_TO_START);
  }

  /** Tells it that its directory has been renamed. */
  moveTo(directory: string): void {
    this.#directory = directory;
  }

  /** Gives up half of what is left, so that there is some for the next time. */
  freeBallast(): void {
    const bytes = this.#ballastBytes;
    if (bytes === 0) return;
    const kept = bytes > LAST_BALLAST_BYTES ? bytes / 2 : 0;
    fs.truncateSync(path.join(this.#ballast, WEIGHT), kept);
    for (const name of BALLAST_FILES.slice(
      (kept / BALLAST.bytes) * BALLAST.files,
      (bytes / BALLAST.bytes) * BALLAST.files,
    ))
      fs.rmSync(path.join(this.#ballast, name), { force: true });
  }

  /** Does nothing unless that leaves as much room as freeing it would give. */
  async renewBallast(): Promise<void> {
    const missing = 1 - this.#ballastBytes / BALLAST.bytes;
    const share = missing + 0.5;
    if (missing === 0 || !this.#has({ bytes: share * BALLAST.bytes, files: share * BALLAST.files })) return;
    fs.mkdirSync(this.#ballast, { recursive: true, mode: 0o700 });
    const script = `touch "$@" && fallocate --length ${BALLAST.bytes} ${WEIGHT}`;
    await run("sh", ["-c", script, "ballast", ...BALLAST_FILES], { cwd: this.#ballast });
  }

  async close(): Promise<void> {
    this.#closed ??= run("umount", ["--lazy", "--no-mtab", this.path]);
    await this.#closed;
  }

  get #ballast(): string {
    return path.join(this.path, "ballast");
  }

  get #ballastBytes(): number {
    return fs.statSync(path.join(this.#ballast, WEIGHT), { throwIfNoEntry: false })?.size ?? 0;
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
