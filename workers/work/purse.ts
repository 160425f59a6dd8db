import { type Outcome, outcomeOf, unwrap } from "../objects/outcome.ts";

type LookUp<Holder, Content> = (holder: Holder, rejected?: string) => Promise<Content>;

/** Secrets that go with orders. Those go out at every small change, so these are kept until their holder is another, or they are forgotten. */
export class Purse<Holder, Content> {
  readonly #holder: () => Holder;
  readonly #lookUp: LookUp<Holder, Content>;
  #known: { key: string; outcome: Promise<Outcome<Content>> } | undefined;

  constructor(holder: () => Holder, lookUp: LookUp<Holder, Content>) {
    this.#holder = holder;
    this.#lookUp = lookUp;
  }

  forget(): void {
    this.#known = undefined;
  }

  /** For the holder as it is when this resolves, so that one person's key never goes out with another's turn. */
  async open(rejected?: string): Promise<Content> {
    const holder = this.#holder();
    const key = JSON.stringify(holder);
    if (rejected || key !== this.#known?.key) this.forget();
    this.#known ??= { key, outcome: outcomeOf(this.#lookUp(holder, rejected)) };
    const outcome = await this.#known.outcome.catch((error) => {
      this.forget();
      throw error;
    });
    if (!outcome.ok) this.forget();
    return key === JSON.stringify(this.#holder()) ? unwrap(outcome) : this.open(rejected);
  }
}
