import fs from "node:fs";
import path from "node:path";
import type { Base } from "../../protocol/environments.ts";
import type { TurnResult } from "../../protocol/link.ts";
import { readJsonFile, writeJsonFile } from "../json-file.ts";

type Content = {
  /** Set once the task has a workspace. */
  base?: Base;
  threadId?: string;
  /** The tree before the agent's first command. */
  firstTree?: string;
  /** The tree and merge base that the edge's whole-task diff was made from. */
  reported?: { tree: string; mergeBase: string };
  /** The newest turn that may have reached Codex. Without a result it is running, or the runner died under it. */
  turn?: { number: number; before?: string; result?: TurnResult };
};

/** What a runner must remember about a task across its own death. */
export class TaskRecord {
  readonly #file: string;
  #content: Content;

  constructor(directory: string) {
    this.#file = path.join(directory, "task.json");
    this.#content = readJsonFile(this.#file) ?? {};
  }

  get content(): Readonly<Content> {
    return this.#content;
  }

  /** The change holds in memory even if the disk refuses it. */
  update(change: Content): void {
    this.#content = { ...this.#content, ...change };
    fs.mkdirSync(path.dirname(this.#file), { recursive: true });
    writeJsonFile(this.#file, this.#content);
  }
}
