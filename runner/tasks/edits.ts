import { storeChanges } from "../git/changes.ts";
import { compareCheckpoints, takeCheckpoint } from "../git/checkpoints.ts";
import type { Link } from "../link/link.ts";
import type { TaskSandbox } from "./task-sandbox.ts";

const AFTER_EDIT_MS = 100;
const AFTER_OUTPUT_MS = 1500;
/** A terminal that never stops printing costs at most a tenth of a processor in checkpoints. */
const REST_FACTOR = 10;

/** Keeps the whole task's diff true while people change its files between turns. */
export class Edits {
  readonly #sandbox: TaskSandbox;
  readonly #link: Link;
  readonly #betweenTurns: (step: () => Promise<void>) => Promise<void>;
  #timer: NodeJS.Timeout | undefined;
  /** Set from the first sign of a change until the checkpoint begins. */
  #dueAt: number | undefined;
  #recording = Promise.resolve();
  #isWaitingItsTurn = false;
  #tookMs = 0;

  constructor(sandbox: TaskSandbox, link: Link, betweenTurns: (step: () => Promise<void>) => Promise<void>) {
    this.#sandbox = sandbox;
    this.#link = link;
    this.#betweenTurns = betweenTurns;
  }

  noteEdit(): void {
    this.#recordIn(AFTER_EDIT_MS);
  }

  noteOutput(): void {
    this.#recordIn(Math.max(AFTER_OUTPUT_MS, REST_FACTOR * this.#tookMs));
  }

  /** Resolves when all that has been noted is reported. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    if (this.#dueAt !== undefined && !this.#isWaitingItsTurn) {
      this.#isWaitingItsTurn = true;
      this.#recording = this.#betweenTurns(() => this.#record());
    }
    return this.#recording;
  }

  #recordIn(delayMs: number): void {
    this.#sandbox.directory.willChange();
    const dueAt = Date.now() + delayMs;
    if (this.#dueAt !== undefined && this.#dueAt <= dueAt) return;
    this.#dueAt = dueAt;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.flush(), delayMs);
  }

  async #record(): Promise<void> {
    this.#dueAt = undefined;
    this.#isWaitingItsTurn = false;
    const { record, directory } = this.#sandbox;
    const { base, firstTree } = record.content;
    if (!base || !firstTree) return;
    const started = performance.now();
    const workspace = await directory.workspace();
    const { leftOut: _, ...now } = await takeCheckpoint(workspace, base, "next");
    if (!record.isShown(now)) {
      const change = { edited: now, isShownInDoubt: undefined };
      // One that fails is made good by the next turn or sleep.
      const saving = directory.saveTurn(undefined, change).catch((error) => console.error("Runner:", error));
      try {
        const { task } = await compareCheckpoints(workspace, base, firstTree, now.tree, now);
        const [changes] = await Promise.all([storeChanges(task, (bytes) => this.#link.upload(bytes)), saving]);
        this.#link.report({ type: "filesChanged", changes });
        record.update(change);
      } finally {
        await saving;
      }
    }
    this.#tookMs = performance.now() - started;
  }
}
