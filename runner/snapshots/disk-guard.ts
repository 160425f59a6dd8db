import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const MB = 1024 * 1024;
const POLL_MS = 100;
const LARGEST_RESERVE = 1024 * MB;
/** While the disk is low, a turn that has written more than this is taken for the cause. */
const INNOCENT_BYTES = 16 * MB;
const MEASURE_EVERY_MS = 1000;

export type Writer = { written(): Promise<number>; onBlamed(): void };

/**
 * The embedded launcher has no quotas, so this ends the turn that is filling the disk before the others suffer. In case
 * that turn is faster than the watch, a ballast file holds space back that is let go when the disk runs low.
 */
export class DiskGuard {
  readonly #root: string;
  readonly #ballast: string;
  readonly #reserve: number;
  /** With the time at which each was last measured. */
  readonly #writers = new Map<Writer, number>();
  #timer: NodeJS.Timeout | undefined;

  constructor(root: string) {
    this.#root = root;
    this.#ballast = path.join(root, "ballast");
    const { blocks, bsize } = fs.statfsSync(root);
    this.#reserve = Math.min(LARGEST_RESERVE, (blocks * bsize) / 5);
  }

  get freeBytes(): number {
    const { bavail, bsize } = fs.statfsSync(this.#root);
    return bavail * bsize;
  }

  /** Watches a turn until the returned function is called, which takes one last look. */
  watch(writer: Writer): () => Promise<void> {
    this.#writers.set(writer, 0);
    this.#timer ??= setInterval(() => this.#poll(), POLL_MS);
    return async () => {
      this.#writers.delete(writer);
      if (this.#writers.size === 0) {
        clearInterval(this.#timer);
        this.#timer = undefined;
      }
      if (this.freeBytes < this.#reserve) await this.#judge(writer);
      this.restoreBallast();
    };
  }

  #poll(): void {
    if (this.freeBytes >= this.#reserve) return;
    for (const [writer, measuredAt] of this.#writers) {
      if (Date.now() - measuredAt < MEASURE_EVERY_MS) continue;
      this.#writers.set(writer, Number.POSITIVE_INFINITY);
      void this.#judge(writer).then(() => this.#writers.has(writer) && this.#writers.set(writer, Date.now()));
    }
  }

  async #judge(writer: Writer): Promise<void> {
    if ((await writer.written().catch(() => 0)) > INNOCENT_BYTES) writer.onBlamed();
  }

  /** Call it once the turn that filled the disk has been ended, or that turn would take this space too. */
  dropBallast(): void {
    fs.rmSync(this.#ballast, { force: true });
  }

  restoreBallast(): void {
    if (fs.existsSync(this.#ballast) || this.freeBytes < 2 * this.#reserve) return;
    // Where the file system cannot set space aside, the guard works without.
    execFile("fallocate", ["--length", String(Math.floor(this.#reserve / 4)), this.#ballast], () => {});
  }
}
