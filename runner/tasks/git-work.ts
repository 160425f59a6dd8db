import { setTimeout as sleep } from "node:timers/promises";
import type { Channel } from "../../protocol/channel.ts";
import type { GitRequest } from "../../protocol/channel-link.ts";
import { push } from "../delivery/push.ts";
import { lookAtRemotes } from "../delivery/standing.ts";
import { listRevisions } from "../review/revisions.ts";
import type { TaskSandbox } from "./task-sandbox.ts";
import { undo } from "./undo.ts";

/** Long enough to stay out of the way of a turn that follows at once. */
const LOOK_AFTER_MS = 2000;

export type BetweenTurns = <Result>(step: () => Promise<Result>) => Promise<Result>;

/** What people have a task do with Git outside its turns. */
export class GitWork {
  readonly #sandbox: TaskSandbox;
  readonly #betweenTurns: BetweenTurns;
  #looking = new AbortController();

  constructor(sandbox: TaskSandbox, betweenTurns: BetweenTurns) {
    this.#sandbox = sandbox;
    this.#betweenTurns = betweenTurns;
  }

  /** It answers once the edge has stored what came of it. What has not begun when the channel ends is not done. */
  async serve(request: GitRequest, channel: Channel<unknown>): Promise<object> {
    const left = new AbortController();
    void channel.ended.then(() => left.abort());
    try {
      return (await this.#work(request, left.signal)) ?? {};
    } finally {
      await Promise.race([this.#sandbox.link.drained(), channel.ended]);
    }
  }

  /** Nobody has asked for this look, so nobody hears of its failure. */
  lookSoon(branch: string): void {
    this.stopLooking();
    const { signal } = this.#looking;
    sleep(LOOK_AFTER_MS, undefined, { signal })
      .then(() => lookAtRemotes(this.#sandbox, branch, this.#betweenTurns, signal))
      .catch(() => {});
  }

  stopLooking(): void {
    this.#looking.abort();
    this.#looking = new AbortController();
  }

  async #work(request: GitRequest, signal: AbortSignal): Promise<object | undefined> {
    const sandbox = this.#sandbox;
    switch (request.ask) {
      case "listRevisions":
        return listRevisions(await sandbox.directory.workspace(), signal);
      case "lookAtRemotes":
        return void (await lookAtRemotes(sandbox, request.branch, this.#betweenTurns, signal));
      case "undo":
        return void (await this.#betweenTurns(() => undo(sandbox, request, signal)));
      case "push":
        return this.#betweenTurns(() => push(sandbox, request, signal)).finally(() => this.lookSoon(request.branch));
    }
  }
}
