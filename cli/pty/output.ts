const ESCAPE = "\\x1b";
/** Questions to a terminal: its identity, cursor, modes, size, colours, clipboard and capabilities. */
const QUERY = new RegExp(
  [
    `${ESCAPE}\\[(?:[>=]?0?c|\\??\\d+n|\\??\\d+\\$p|>0?q|\\?u|\\?\\d+m|(?:1[1-9]|2[01])t)`,
    `${ESCAPE}\\][\\w;]*;\\?(?:\\x07|${ESCAPE}\\\\)`,
    `${ESCAPE}P[+$]q[^${ESCAPE}]*${ESCAPE}\\\\`,
  ].join("|"),
  "g",
);

/** Turns what successive connections to a terminal send into each byte of its output once. */
export class Output {
  /** The place, in all of the terminal's output, of the next byte to arrive and of the first that is still to be shown. */
  #arriving = 0;
  #shown: number | undefined;
  /** Output from before this client came. It is held until it is whole, so that no query is split. */
  #history: Uint8Array[] = [];
  #historyEnd = 0;
  readonly #hasHistory: boolean;

  /** `hasHistory` is false for a terminal that was just opened, whose first queries still wait for their answers. */
  constructor(hasHistory: boolean) {
    this.#hasHistory = hasHistory;
  }

  /** A connection begins with the `replayBytes` bytes from `offset`. Gives how many bytes were missed for good. */
  begin({ offset, replayBytes }: { offset: number; replayBytes: number }): number {
    if (this.#shown === undefined && this.#hasHistory) {
      this.#history = [];
      this.#historyEnd = offset + replayBytes;
    }
    this.#arriving = offset;
    return Math.max(0, offset - (this.#shown ?? (this.#hasHistory ? offset : 0)));
  }

  /** Gives the bytes to show now. */
  take(bytes: Uint8Array): Uint8Array {
    const start = this.#arriving;
    this.#arriving += bytes.length;
    if (start < this.#historyEnd && this.#shown === undefined) return this.#takeHistory(bytes);
    const shown = this.#shown ?? start;
    this.#shown = Math.max(shown, this.#arriving);
    return bytes.subarray(Math.max(0, shown - start));
  }

  /** The local terminal would answer an old query, and the answer would be typed into whatever runs now. */
  #takeHistory(bytes: Uint8Array): Uint8Array {
    this.#history.push(bytes);
    if (this.#arriving < this.#historyEnd) return new Uint8Array();
    this.#shown = this.#arriving;
    const all = Buffer.concat(this.#history.splice(0));
    const end = all.length - (this.#arriving - this.#historyEnd);
    return Buffer.concat([Buffer.from(all.toString("latin1", 0, end).replace(QUERY, ""), "latin1"), all.subarray(end)]);
  }
}
