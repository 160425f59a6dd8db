import { setTimeout as sleep } from "node:timers/promises";
import type { Bytes, Channel } from "../../protocol/channel.ts";
import { limits } from "../../protocol/limits.ts";

/** A viewer that takes nothing for this long is cut off, so that it holds up neither the program nor the others. */
const STALL_MS = 15_000;
/** Whoever starts a terminal attaches a moment later, and a quick program must not outrun the replay before that. */
const FIRST_VIEWER_MS = 10_000;
const BURST_MS = 50;
const LOOSE_CHUNKS = 1000;

/** A terminal's output: the end of it kept for replay, and all of it passed to whoever is attached. */
export class TerminalOutput {
  readonly #viewers = new Set<Channel<unknown>>();
  readonly #firstViewer = Promise.withResolvers<void>();
  #chunks: Bytes[] = [];
  #keptBytes = 0;
  #total = 0;
  /** When the rate limit will have caught up with what has been printed. */
  #dueAt = 0;

  constructor() {
    setTimeout(this.#firstViewer.resolve, FIRST_VIEWER_MS).unref();
  }

  /** The kept bytes, and how many came before them. */
  get replay(): { bytes: Bytes; offset: number } {
    const bytes = Buffer.concat(this.#chunks).subarray(-limits.terminalReplayBytes);
    return { bytes, offset: this.#total - bytes.length };
  }

  attach(viewer: Channel<unknown>): void {
    this.#viewers.add(viewer);
    this.#firstViewer.resolve();
    void viewer.ended.then(() => this.#viewers.delete(viewer));
  }

  /** Resolves when the program may print more. */
  async print(bytes: Bytes): Promise<void> {
    this.#keep(bytes);
    const now = performance.now();
    this.#dueAt = Math.max(this.#dueAt, now - BURST_MS) + (1000 * bytes.length) / limits.terminalBytesPerSecond;
    await Promise.all([
      ...this.#viewers.values().map((viewer) => deliver(viewer, bytes)),
      this.#dueAt > now && sleep(this.#dueAt - now),
      this.#total > limits.terminalReplayBytes / 4 && this.#firstViewer.promise,
    ]);
  }

  #keep(bytes: Bytes): void {
    this.#chunks.push(bytes);
    this.#keptBytes += bytes.length;
    this.#total += bytes.length;
    if (this.#keptBytes < 2 * limits.terminalReplayBytes && this.#chunks.length < LOOSE_CHUNKS) return;
    const kept = this.replay.bytes;
    this.#chunks = [kept];
    this.#keptBytes = kept.length;
  }
}

export async function deliver(viewer: Channel<unknown>, bytes: Bytes): Promise<void> {
  const timer = setTimeout(() => viewer.abandon(), STALL_MS);
  await viewer.write(bytes);
  clearTimeout(timer);
}
