const MASK = "[key hidden]";

/** Local servers take keys such as "ollama" or "placeholder", which a model may well write in code. */
const SHORTEST_DISTINCTIVE_KEY = 16;

/** Hides a key in what a provider sends back. */
export class KeyMask {
  readonly #pattern: RegExp | undefined;
  readonly #isDistinctive: boolean;

  constructor(key: string) {
    const inJson = JSON.stringify(key).slice(1, -1);
    const spellings = [inJson.replaceAll("/", "\\/"), inJson, encodeURIComponent(key), key];
    const anySpelling = spellings.map((spelling) => RegExp.escape(spelling)).join("|");
    this.#isDistinctive = key.length >= SHORTEST_DISTINCTIVE_KEY;
    const source = this.#isDistinctive ? anySpelling : `(?<![A-Za-z0-9])(?:${anySpelling})(?![A-Za-z0-9])`;
    this.#pattern = key ? new RegExp(source, "g") : undefined;
  }

  /** For errors and headers, where a provider may echo a key of any length. */
  inMessage(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, MASK) : text;
  }

  /** For what the model wrote, which must stay intact. */
  inOutput(text: string): string {
    return this.#isDistinctive ? this.inMessage(text) : text;
  }
}
