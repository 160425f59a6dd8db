import { hash } from "node:crypto";

/** Choices that depend on nothing but the seed and how many came before. */
export class Random {
  readonly #seed: string;
  #drawn = 0;

  constructor(seed: string | number) {
    this.#seed = String(seed);
  }

  /** A stream of its own, which the order of other draws does not affect. */
  branch(name: string | number): Random {
    return new Random(`${this.#seed}/${name}`);
  }

  /** A whole number; both bounds are included. */
  between(least: number, most: number): number {
    return least + (hash("sha1", `${this.#seed}#${this.#drawn++}`, "buffer").readUInt32LE() % (most - least + 1));
  }

  chance(percent: number): boolean {
    return this.between(1, 100) <= percent;
  }

  pick<Item>(items: readonly Item[]): Item | undefined {
    return items.length > 0 ? items[this.between(0, items.length - 1)] : undefined;
  }

  weighted<Item extends { weight: number }>(items: readonly Item[]): Item {
    let rest = this.between(
      1,
      items.reduce((sum, { weight }) => sum + weight, 0),
    );
    for (const item of items) {
      rest -= item.weight;
      if (rest <= 0) return item;
    }
    throw new Error("There is nothing to choose from.");
  }
}
