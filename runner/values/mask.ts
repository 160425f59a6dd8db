/** Takes a stream piece by piece. It holds back only an end that could be the start of a secret. */
export type StreamMask = { push(piece: string): string; end(): string };

/** Replaces pieces of text, the longest first. */
export class Mask {
  readonly #replacements: Map<string, string>;
  readonly #needles: string[];
  readonly #byInitial: Map<string | undefined, string[]>;
  readonly #pattern: RegExp;

  constructor(replacements: [needle: string, replacement: string][]) {
    this.#replacements = new Map(replacements);
    this.#needles = [...this.#replacements.keys()].sort((a, b) => b.length - a.length);
    this.#byInitial = Map.groupBy(this.#needles, (needle) => needle[0]);
    this.#pattern = new RegExp(this.#needles.map((needle) => RegExp.escape(needle)).join("|") || "(?!)", "g");
  }

  hide(text: string): string {
    return text.replace(this.#pattern, (needle) => this.#replacements.get(needle) ?? "");
  }

  stream(): StreamMask {
    let held = "";
    const push = (piece: string): string => {
      const text = held + piece;
      let safe = this.#undecidedFrom(text, 0);
      for (const { 0: needle, index } of text.matchAll(this.#pattern)) {
        if (index >= safe) break;
        if (index + needle.length > safe) safe = this.#undecidedFrom(text, index + needle.length);
      }
      held = text.slice(safe);
      return this.hide(text.slice(0, safe));
    };
    return { push, end: () => this.hide(held) };
  }

  #undecidedFrom(text: string, earliest: number): number {
    const longest = this.#needles[0]?.length ?? 0;
    for (let start = Math.max(earliest, text.length - longest + 1); start < text.length; start++) {
      const tail = text.slice(start);
      if (this.#byInitial.get(tail[0])?.some((needle) => needle.length > tail.length && needle.startsWith(tail)))
        return start;
    }
    return text.length;
  }
}
