import { type Problem, SlipwayError } from "./errors.ts";

/** How far a sender may be ahead of what the receiver has dealt with. */
export const WINDOW_BYTES = 256 * 1024;
const FRAME_BYTES = 64 * 1024;

export type Bytes = Uint8Array<ArrayBuffer>;

/** A binary frame is data. A text frame is JSON: an `ack`, the `end`, or a message of the channel's own kind. */
export type Frame = string | Bytes;

type Control = { type: "ack"; bytes: number } | { type: "end"; problem?: Problem };

export const endFrame = (problem?: Problem): string => JSON.stringify({ type: "end", problem } satisfies Control);

/**
 * One end of a channel between a client and a sandbox. Sockets have no backpressure, so each end acknowledges the bytes
 * that it has dealt with, and a writer waits for that. The edge only passes the frames on.
 */
export class Channel<Outgoing = never> {
  /** Resolves when either end has ended it, with the problem if there was one. */
  readonly ended: Promise<Problem | undefined>;
  /** Bytes count as dealt with when this resolves. */
  onBytes: (bytes: Bytes) => unknown = () => {};
  onMessage: (message: unknown) => void = () => {};
  readonly #transmit: (frame: Frame) => void;
  readonly #end = Promise.withResolvers<Problem | undefined>();
  #isOpen = true;
  #unacknowledged = 0;
  #undigested = 0;
  #room = Promise.withResolvers<void>();
  #writing = Promise.resolve();

  constructor(transmit: (frame: Frame) => void) {
    this.#transmit = transmit;
    this.ended = this.#end.promise;
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Resolves when the bytes have left, or the channel has ended. Writes keep their order. */
  write(bytes: Bytes): Promise<void> {
    this.#writing = this.#writing.then(async () => {
      for (let offset = 0; offset < bytes.length; offset += FRAME_BYTES) {
        while (this.#isOpen && this.#unacknowledged >= WINDOW_BYTES) await this.#room.promise;
        if (!this.#isOpen) return;
        const frame = bytes.subarray(offset, offset + FRAME_BYTES);
        this.#unacknowledged += frame.length;
        this.#transmit(frame);
      }
    });
    return this.#writing;
  }

  /** Messages are small, and do not wait for bytes that were written before them. */
  send(message: Outgoing): void {
    if (this.#isOpen) this.#transmit(JSON.stringify(message));
  }

  end(problem?: Problem): void {
    if (this.#isOpen) this.#transmit(endFrame(problem));
    this.abandon(problem);
  }

  /** Ends it without a word, because the way to the other end is gone. */
  abandon(problem?: Problem): void {
    this.#isOpen = false;
    this.#end.resolve(problem);
    this.#room.resolve();
  }

  /** Throws on a frame that breaks the rules. */
  receive(frame: Frame): void {
    if (!this.#isOpen) return;
    if (typeof frame === "string") this.#hear(JSON.parse(frame));
    else this.#digest(frame);
  }

  #hear(message: Control | null): void {
    if (message?.type === "end") {
      this.abandon(message.problem);
    } else if (message?.type === "ack") {
      this.#unacknowledged = Math.max(0, this.#unacknowledged - (Number(message.bytes) || 0));
      this.#room.resolve();
      this.#room = Promise.withResolvers();
    } else {
      this.onMessage(message);
    }
  }

  #digest(bytes: Bytes): void {
    this.#undigested += bytes.length;
    if (this.#undigested > WINDOW_BYTES + FRAME_BYTES) {
      throw new SlipwayError(
        "too_large",
        `More than ${WINDOW_BYTES} bytes were sent ahead of their acknowledgement.`,
        "Wait for acknowledgements.",
      );
    }
    void Promise.resolve(this.onBytes(bytes)).then(() => {
      this.#undigested -= bytes.length;
      if (this.#isOpen) this.#transmit(JSON.stringify({ type: "ack", bytes: bytes.length } satisfies Control));
    });
  }
}
