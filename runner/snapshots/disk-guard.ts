import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const MB = 1024 * 1024;
const POLL_MS = 100;
const LARGEST_RESERVE = 1024 * MB;
/** A task that has written no more than this is never taken for the cause. */
const INNOCENT_BYTES = 16 * MB;

export type Writer = { written(): Promise<number>; end(): Promise<void> };

/**
 * The embedded launcher has no quotas, and quotas may add up to more than the disk. So when the disk runs low this ends the task that has written most, and lets the
 * others use half of what is left before it looks again. In case that task was faster than the watch, a ballast file
 * holds space back until it has been ended.
 */
export class DiskGuard {
  readonly totalBytes: number;
  /** Frees what can be freed without harm. That is tried first. */
  relieve: () => Promise<void> = async () => {};
  readonly #root: string;
  readonly #ballast: string;
  readonly #reserve: number;
  readonly #writers = new Set<Writer>();
  #lowMark: number;
  #timer: NodeJS.Timeout | undefined;
  #judging: Promise<void> | undefined;

  constructor(root: string) {
    this.#root = root;
    this.#ballast = path.join(root, "ballast");
    const { blocks, bsize } = fs.statfsSync(root);
    this.totalBytes = blocks * bsize;
    this.#reserve = Math.min(LARGEST_RESERVE, this.totalBytes / 5);
    this.#lowMark = this.#reserve;
  }

  get freeBytes(): number {
    const { bavail, bsize } = fs.statfsSync(this.#root);
    return bavail * bsize;
  }

  /** How much the runner itself may write before the disk runs low. */
  get spareBytes(): number {
    return this.freeBytes - this.#lowMark;
  }

  get isTight(): boolean {
    return this.freeBytes < 2 * this.#reserve;
  }

  /** Watches a task until the returned function is called. */
  watch(writer: Writer): () => void {
    this.#writers.add(writer);
    this.#timer ??= setInterval(() => void this.look(), POLL_MS);
    return () => {
      this.#writers.delete(writer);
      if (this.#writers.size > 0) return;
      clearInterval(this.#timer);
      this.#timer = undefined;
    };
  }

  /** Resolves once whoever is filling the disk, if anyone, has been ended. */
  async look(): Promise<void> {
    const free = this.freeBytes;
    if (free >= 2 * this.#reserve && this.#lowMark < this.#reserve) {
      this.#lowMark = this.#reserve;
      this.restoreBallast();
    }
    if (free < this.#lowMark) {
      this.#judging ??= this.#judge().finally(() => {
        this.#judging = undefined;
      });
    }
    await this.#judging;
  }

  restoreBallast(): void {
    if (fs.existsSync(this.#ballast) || this.isTight) return;
    // Where the file system cannot set space aside, the guard works without.
    execFile("fallocate", ["--length", String(Math.floor(this.#reserve / 4)), this.#ballast], () => {});
  }

  async #judge(): Promise<void> {
    await this.relieve();
    if (this.spareBytes >= 0) return;
    const measure = async (writer: Writer): Promise<{ writer: Writer; bytes: number }> => ({
      writer,
      bytes: await writer.written().catch(() => 0),
    });
    const [largest] = (await Promise.all([...this.#writers].map(measure))).sort((a, b) => b.bytes - a.bytes);
    if (largest && largest.bytes > INNOCENT_BYTES) await largest.writer.end();
    fs.rmSync(this.#ballast, { force: true });
    this.#lowMark = Math.min(this.freeBytes, this.#reserve) / 2;
  }
}
