import { EventEmitter, once } from "node:events";
import { type Follower, followJournal } from "../../protocol/follow.ts";
import type { Transcript } from "../../protocol/transcript.ts";
import { socketWithToken } from "./socket.ts";

/** Follows a task's or a build's journal from its first entry, as any client does. */
export class Journal<Head> {
  transcript: Transcript<Head> | undefined;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #follower: Follower;

  constructor(url: string, token: string) {
    this.#follower = followJournal<Head>({
      url,
      WebSocket: socketWithToken(token),
      reachesBack: () => false,
      onChange: (transcript) => {
        this.transcript = transcript;
        this.#changes.emit("change");
      },
    });
  }

  /** Waits until `condition` holds, and gives the transcript for which it did. */
  async until(condition: (transcript: Transcript<Head>) => unknown): Promise<Transcript<Head>> {
    while (!this.transcript || !condition(this.transcript)) await once(this.#changes, "change");
    return this.transcript;
  }

  close(): void {
    this.#follower.close();
  }
}
