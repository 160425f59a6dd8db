import { amountOf, levelOf, type ModelUsage, priceOf } from "./costs.ts";
import { SlipwayError } from "./errors.ts";
import type { Funding } from "./link.ts";
import type { Budget, Payer, Use } from "./usage.ts";

const CHARACTERS_PER_TOKEN = 4;
const LONGEST_MODEL_NAME = 200;

const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });

function describe({ of, unit, limit }: Budget): string {
  const amount = unit === "dollars" ? dollars.format(limit) : `${limit.toLocaleString("en")} tokens`;
  return `${of === "team" ? "The team's" : "This person's"} monthly budget of ${amount}`;
}

/** For an answer that was cut off before the provider said what it used. Otherwise hanging up would cost nothing. */
export function estimate(request: object, answeredCharacters: number): Omit<ModelUsage, "model"> {
  const text = JSON.stringify(request, (name, value) =>
    /^(image_url|audio_url|encrypted_content)$/.test(name) ? "" : value,
  );
  return {
    inputTokens: Math.ceil(text.length / CHARACTERS_PER_TOKEN),
    cachedInputTokens: 0,
    outputTokens: Math.ceil(answeredCharacters / CHARACTERS_PER_TOKEN),
    reasoningOutputTokens: 0,
  };
}

/** Holds one turn to its budgets. It adds the turn's own use to what the edge last said, so it needs no answer from there. */
export class Meter {
  readonly #onUse: (use: Use) => void;
  readonly #onWarning: (text: string) => void;
  readonly #paidByTeam: ModelUsage[] = [];
  readonly #warned = new Set<string>();

  constructor(onUse: (use: Use) => void, onWarning: (text: string) => void) {
    this.#onUse = onUse;
    this.#onWarning = onWarning;
  }

  /** Throws unless another request may be made. */
  admit(allowance: Funding["allowance"], model: string): void {
    for (const budget of this.#standing(allowance)) {
      if (levelOf(budget) === "spent")
        throw new SlipwayError(
          "budget_spent",
          `${describe(budget)} is spent.`,
          "Nothing is lost. Continue once an admin has raised the budget, or next month.",
        );
      if (budget.unit === "dollars" && !priceOf(allowance.prices, model))
        throw new SlipwayError(
          "budget_spent",
          `${describe(budget)} cannot be kept, because the model ${model.slice(0, LONGEST_MODEL_NAME)} has no price.`,
          "Ask an admin to enter its price under Usage, then continue.",
        );
    }
    this.warn(allowance);
  }

  count(payer: Payer, { model, ...tokens }: ModelUsage): void {
    const usage = { ...tokens, model: model.slice(0, LONGEST_MODEL_NAME).toWellFormed() };
    if (!payer.personal) this.#paidByTeam.push(usage);
    this.#onUse({ ...payer, ...usage });
  }

  /** Once for each budget. */
  warn(allowance: Funding["allowance"]): void {
    for (const budget of this.#standing(allowance)) {
      const name = describe(budget);
      if (levelOf(budget) === "fine" || this.#warned.has(name)) continue;
      this.#warned.add(name);
      const percent = Math.min(100, Math.floor((100 * budget.spent) / budget.limit));
      this.#onWarning(`${name} is ${percent}% spent. At 100%, turns stop before their next request to the model.`);
    }
  }

  #standing({ budgets, prices }: Funding["allowance"]): Budget[] {
    return budgets.map((budget) => ({
      ...budget,
      spent: budget.spent + amountOf(budget.unit, prices, this.#paidByTeam),
    }));
  }
}
