import { randomInt } from "node:crypto";
import type { Bytes } from "../../protocol/channel.ts";

const STATUS_DIGITS = 3;
/** No UTF-8 text has this byte, so ordinary output is never held back. */
const FIRST_BYTE = 0xff;

/** Finds what terminal.sh prints behind a program's last byte, wherever the output happens to be split. */
export class EndMark {
  readonly token = String(randomInt(2 ** 47));
  readonly #mark = Buffer.from([FIRST_BYTE, ...Buffer.from(this.token)]);
  #held = Buffer.alloc(0);

  /** Gives the program's own part of these bytes, and its exit status once that has come. */
  sift(bytes: Bytes): { output: Bytes; status?: number } {
    const all = Buffer.concat([this.#held, bytes]);
    const found = all.indexOf(this.#mark);
    const start = found >= 0 ? found : all.lastIndexOf(FIRST_BYTE);
    const mayBeMark = found >= 0 || (start >= 0 && this.#mark.indexOf(all.subarray(start)) === 0);
    const output = mayBeMark ? all.subarray(0, start) : all;
    this.#held = all.subarray(output.length);
    const digits = this.#held.toString("latin1", this.#mark.length, this.#mark.length + STATUS_DIGITS);
    return digits.length === STATUS_DIGITS ? { output, status: Number.parseInt(digits, 10) || 0 } : { output };
  }
}
