import fs from "node:fs";
import path from "node:path";
import type { Base } from "../../protocol/environments.ts";
import type { TurnResult } from "../../protocol/link.ts";
import { readJsonFile, writeJsonFile } from "../json-file.ts";

const WRITE_SOON_MS = 100;

/** Where a task stood at the end of a turn: all that a fork needs. */
export type Landmark = { tree: string; mergeBase: string; thread?: { id: string; lastTurnId: string } };

export type RecordContent = {
  /** Set once the task has a workspace, or is a fork. */
  base?: Base;
  /** In a fork that has not had a turn of its own: where its files and thread come from. */
  origin?: Landmark;
  /** The origin's files are in the workspace, and a person may have changed them since. */
  isRestored?: boolean;
  threadId?: string;
  /** The goal that Codex holds. */
  goalId?: string;
  /** The newest messages that Codex has had. An edge that was cut off from the runner may send one again. */
  heard?: string[];
  /** The size of the images that are in the thread. */
  imageBytes?: number;
  /** The tree before the agent's first command. */
  firstTree?: string;
  /** By turn. */
  landmarks?: Record<number, Landmark>;
  /** Where people's edits have left the files since the newest landmark. */
  edited?: Landmark;
  /** The newest turn that may have reached Codex. Without a result it is running, or the runner died under it. */
  turn?: { number: number; before?: string; lastTurnId?: string; result?: TurnResult };
};

/** What a runner must remember about a task across its own death. */
export class TaskRecord {
  readonly #file: string;
  #content: RecordContent;
  #writeTimer: NodeJS.Timeout | undefined;

  constructor(directory: string) {
    this.#file = path.join(directory, "task.json");
    this.#content = readJsonFile(this.#file) ?? {};
  }

  get content(): Readonly<RecordContent> {
    return this.#content;
  }

  /** The newest landmark up to a turn. A turn that never reached Codex has none of its own. */
  landmarkAt(turn: number): Landmark | undefined {
    return Object.entries(this.#content.landmarks ?? {}).findLast(([number]) => Number(number) <= turn)?.[1];
  }

  /** Whether the whole task's diff that the edge has was made from this checkpoint. */
  isShown({ tree, mergeBase }: Landmark): boolean {
    const { edited, firstTree, base } = this.#content;
    const shown = edited ??
      this.landmarkAt(Number.POSITIVE_INFINITY) ?? { tree: firstTree, mergeBase: base?.commit ?? "" };
    return tree === shown.tree && mergeBase === shown.mergeBase;
  }

  /** For a change on the way to the model, which a write would delay. If that write fails, the next one says so. */
  updateSoon(change: RecordContent): void {
    this.#content = { ...this.#content, ...change };
    this.#writeTimer ??= setTimeout(() => void Promise.try(() => this.update({})).catch(() => {}), WRITE_SOON_MS);
  }

  /** The change holds in memory even if the disk refuses it. */
  update(change: RecordContent): void {
    clearTimeout(this.#writeTimer);
    this.#writeTimer = undefined;
    this.#content = { ...this.#content, ...change };
    fs.mkdirSync(path.dirname(this.#file), { recursive: true });
    writeJsonFile(this.#file, this.#content);
  }
}
