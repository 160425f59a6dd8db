import type { Funding } from "../../protocol/link.ts";
import type { Spender } from "../models/funding.ts";
import { type Outcome, outcomeOf, unwrap } from "../objects/outcome.ts";

type LookUp = (spender: Spender, rejected?: string) => Promise<Funding>;

/** A running turn's funding. Orders go out at every small change, so it is kept until the ledger or the turn says otherwise. */
export class Purse {
  readonly #spender: () => Spender | undefined;
  readonly #lookUp: LookUp;
  #known: { key: string; outcome: Promise<Outcome<Funding>> } | undefined;

  constructor(spender: () => Spender | undefined, lookUp: LookUp) {
    this.#spender = spender;
    this.#lookUp = lookUp;
  }

  forget(): void {
    this.#known = undefined;
  }

  /** For the turn as it is when this resolves, so that one person's key never goes out with another's turn. */
  async open(rejected?: string): Promise<Funding | undefined> {
    const spender = this.#spender();
    const key = JSON.stringify(spender);
    if (!spender || rejected || key !== this.#known?.key) this.forget();
    if (!spender) return undefined;
    this.#known ??= { key, outcome: outcomeOf(this.#lookUp(spender, rejected)) };
    const outcome = await this.#known.outcome.catch((error) => {
      this.forget();
      throw error;
    });
    if (!outcome.ok) this.forget();
    return key === JSON.stringify(this.#spender()) ? unwrap(outcome) : this.open(rejected);
  }
}
