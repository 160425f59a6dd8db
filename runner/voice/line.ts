import type { Bytes, Channel } from "../../protocol/channel.ts";
import type { Problem } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { CallCommand, type CallEvent } from "../../protocol/voice.ts";

/** About three minutes. A model speaks faster than it is heard. */
const UNSENT_BYTES = 8 * 2 ** 20;

export const AFTER_A_DROP = "Its transcript is kept. Call again, or write.";

export const dropped = (cause: string): Problem => ({
  code: "call_dropped",
  message: `The call dropped. ${cause}`,
  hint: AFTER_A_DROP,
});

const joinedElsewhere: Problem = {
  code: "wrong_state",
  message: "The call goes on in another window.",
  hint: "Speak there.",
};

/** The caller's end of a call: one channel at a time, which may be lost and come back. */
export class Line {
  /** Resolves when the call is over, with a problem unless the caller hung up. */
  readonly ended: Promise<Problem | undefined>;
  /** More arrives only as this resolves. */
  onSound: (sound: Bytes) => unknown = () => {};
  readonly #end = Promise.withResolvers<Problem | undefined>();
  readonly #joined = Promise.withResolvers<void>();
  #channel: Channel<CallEvent> | undefined;
  #isLive = false;
  #isOver = false;
  #patience: NodeJS.Timeout | undefined;
  #unsent: (Bytes | CallEvent)[] = [];
  #unsentBytes = 0;
  #isSending = false;

  constructor() {
    this.ended = this.#end.promise;
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  /** Resolves when the channel has ended. */
  async join(channel: Channel<CallEvent>): Promise<void> {
    const former = this.#channel;
    this.#channel = channel;
    former?.end(joinedElsewhere);
    this.#joined.resolve();
    clearTimeout(this.#patience);
    channel.onBytes = (sound) => this.#isLive && !this.#isOver && this.onSound(sound);
    channel.onMessage = (message) => CallCommand.parse(message) && this.end();
    if (this.#isOver) channel.end(await this.ended);
    else if (this.#isLive) channel.send({ type: "live" });
    await channel.ended;
    if (this.#channel !== channel) return;
    this.#channel = undefined;
    this.#await(limits.callRejoinMs, "The connection to the caller was lost.");
  }

  /** Nothing is spent on a call before somebody is there. */
  async answered(): Promise<void> {
    if (this.#channel) return;
    this.#await(limits.callJoinMs, "Nobody joined it.");
    await Promise.race([this.#joined.promise, this.ended]);
  }

  goLive(): void {
    this.#isLive = true;
    this.#channel?.send({ type: "live" });
  }

  play(sound: Bytes): void {
    if (this.#unsentBytes + sound.length > UNSENT_BYTES) return;
    this.#unsentBytes += sound.length;
    this.#unsent.push(sound);
    void this.#send();
  }

  /** The caller has begun to speak. */
  interrupt(): void {
    this.#unsent = [{ type: "interrupted" }];
    this.#unsentBytes = 0;
    void this.#send();
  }

  end(problem?: Problem): void {
    if (this.#isOver) return;
    this.#isOver = true;
    clearTimeout(this.#patience);
    this.#channel?.end(problem);
    this.#end.resolve(problem);
  }

  #await(ms: number, cause: string): void {
    clearTimeout(this.#patience);
    if (!this.#isOver) this.#patience = setTimeout(() => this.end(dropped(cause)), ms).unref();
  }

  async #send(): Promise<void> {
    if (this.#isSending) return;
    this.#isSending = true;
    for (let next = this.#unsent.shift(); next; next = this.#unsent.shift()) {
      if (next instanceof Uint8Array) {
        this.#unsentBytes -= next.length;
        await this.#channel?.write(next);
      } else {
        this.#channel?.send(next);
      }
    }
    this.#isSending = false;
  }
}
