import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readJsonFile, writeJsonFile } from "../json-file.ts";
import { log } from "../log.ts";
import type { Disk } from "./disk.ts";

/** Only a directory with this file may be evicted. The file's date is when it was last used. */
const MARK = "cached.json";
const RELEASE_POLL_MS = 200;

type Entry = { bytes: number; usedAt: number };

/** The images, snapshots, bundles and sleeping tasks that the edge has too. Those used longest ago make way for others. */
export class Cache {
  onSnapshotsChange: () => void = () => {};
  readonly #disk: Disk;
  readonly #budget: number;
  readonly #entries = new Map<string, Entry>();
  readonly #holders = new Map<string, number>();
  readonly #making = new Map<string, Promise<unknown>>();
  #trimming = Promise.resolve();

  constructor(disk: Disk, budget: number) {
    this.#disk = disk;
    this.#budget = budget;
    for (const mark of disk.find(`{builds,bundles,images,tasks}/*/${MARK}`)) {
      const bytes = readJsonFile<{ bytes: number }>(mark)?.bytes ?? 0;
      this.#entries.set(path.dirname(mark), { bytes, usedAt: fs.statSync(mark).mtimeMs });
    }
  }

  has(directory: string): boolean {
    return this.#entries.has(directory);
  }

  /** The directory stays until this is disposed. */
  hold(directory: string): Disposable {
    const count = (change: number): void => {
      const holders = (this.#holders.get(directory) ?? 0) + change;
      if (holders > 0) this.#holders.set(directory, holders);
      else this.#holders.delete(directory);
    };
    count(1);
    const held = new DisposableStack();
    held.defer(() => {
      count(-1);
      this.#touch(directory);
      void this.trim();
    });
    return held;
  }

  /** Holds a directory, which `make` has to create if it is not there. Of several who want it, one at a time tries. */
  async obtain(directory: string, make: () => Promise<void>): Promise<Disposable> {
    using stack = new DisposableStack();
    stack.use(this.hold(directory));
    while (!fs.existsSync(directory)) {
      const earlier = this.#making.get(directory);
      if (earlier) {
        await earlier;
        continue;
      }
      const making = this.trim()
        .then(make)
        .finally(() => this.#making.delete(directory));
      this.#making.set(
        directory,
        making.catch(() => {}),
      );
      await making;
      void this.admit(directory);
    }
    return stack.move();
  }

  /** The edge has all that is in this directory. */
  async admit(directory: string): Promise<void> {
    using _ = this.hold(directory);
    const entry = { bytes: 0, usedAt: Date.now() };
    this.#entries.set(directory, entry);
    entry.bytes = await this.#disk.measure(directory);
    if (this.#entries.get(directory) !== entry) return;
    try {
      writeJsonFile(path.join(directory, MARK), { bytes: entry.bytes });
    } catch (error) {
      // On a full disk it is still known here, which is when that matters most.
      log("error", "A directory could not be marked as saved.", { directory, error });
    }
    this.#announce(directory);
  }

  /** The directory is about to change. Says whether the edge had all that is in it. */
  withdraw(directory: string): boolean {
    fs.rmSync(path.join(directory, MARK), { force: true });
    return this.#entries.delete(directory);
  }

  /** Removes a directory as soon as nothing holds it. */
  async evict(directory: string): Promise<void> {
    while (this.#holders.has(directory)) await sleep(RELEASE_POLL_MS);
    this.#entries.delete(directory);
    await this.#disk.discard(directory);
    this.#announce(directory);
  }

  /** Resolves when the cache is within its budget and the disk has room, or nothing more can go. */
  trim(): Promise<void> {
    this.#trimming = this.#trimming
      .then(async () => {
        for (let victim = this.#nextVictim(); victim; victim = this.#nextVictim()) {
          this.#entries.delete(victim);
          await this.#disk.discard(victim);
          this.#announce(victim);
        }
      })
      .catch((error) => log("error", "The cache could not be trimmed.", { error }));
    return this.#trimming;
  }

  #announce(directory: string): void {
    if (directory === this.#disk.build(path.basename(directory))) this.onSnapshotsChange();
  }

  #nextVictim(): string | undefined {
    const total = this.#entries.values().reduce((sum, { bytes }) => sum + bytes, 0);
    if (total <= this.#budget && !this.#disk.guard.isTight) return undefined;
    const unused = [...this.#entries].filter(([directory]) => !this.#holders.has(directory));
    return unused.sort(([, a], [, b]) => a.usedAt - b.usedAt)[0]?.[0];
  }

  #touch(directory: string): void {
    const entry = this.#entries.get(directory);
    if (!entry) return;
    entry.usedAt = Date.now();
    fs.utimes(path.join(directory, MARK), new Date(), new Date(), () => {});
  }
}
