import { and, between, type Column, eq, type SQL, sql } from "drizzle-orm";
import { amountOf, type ModelUsage, tokensOf } from "../../protocol/costs.ts";
import type { Budget, Dimension, UsageFilter, Use } from "../../protocol/usage.ts";
import type { ObjectDatabase } from "../objects/stored-object.ts";
import { meters, months, usage } from "./object-tables.ts";
import { budgetsOf, type Terms } from "./terms.ts";

export type Metered = Use & { turn: number; environment: string; at: number };
export type Period = UsageFilter & { from: string; to: string };

/** A sum that can be priced. */
export type Sum = ModelUsage & { requests: number; personal: boolean };
export type DayRow = Sum & { person: string; environment: string; task: string };

export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
const monthOf = (time: number): string => dayOf(time).slice(0, 7);

function eachCount<Value>(table: typeof usage | typeof months, map: (column: Column) => Value) {
  return {
    requests: map(table.requests),
    inputTokens: map(table.inputTokens),
    cachedInputTokens: map(table.cachedInputTokens),
    cacheWriteTokens: map(table.cacheWriteTokens),
    outputTokens: map(table.outputTokens),
    reasoningOutputTokens: map(table.reasoningOutputTokens),
  };
}

const summed = (column: Column): SQL<number> => sql`total(${column})`;
const increased = (column: Column): SQL => sql`${column} + excluded.${sql.identifier(column.name)}`;
const sums = { model: usage.model, personal: usage.personal, ...eachCount(usage, summed) };

function matches({ from, to, ...filter }: Period): SQL | undefined {
  const named = (["person", "environment", "model", "task"] as const).map((dimension) => {
    const value = filter[dimension];
    return value === undefined ? undefined : eq(usage[dimension], value);
  });
  return and(between(usage.day, from, to), ...named);
}

/** A team's usage. It holds tokens, not money, so that a price can be entered or corrected later. */
export class Book {
  readonly #db: ObjectDatabase;

  constructor(db: ObjectDatabase) {
    this.#db = db;
  }

  /** `earlier` is how many requests the task had before these. Null is for those that are sent only once. */
  add(task: string, earlier: number | null, uses: Metered[]): void {
    if (earlier === null) {
      for (const use of uses) this.#count(task, use);
      return;
    }
    const known = this.#db.select().from(meters).where(eq(meters.task, task)).get()?.counted ?? 0;
    for (const use of uses.slice(Math.max(0, known - earlier))) this.#count(task, use);
    const counted = Math.max(known, earlier + uses.length);
    this.#db
      .insert(meters)
      .values({ task, counted })
      .onConflictDoUpdate({ target: meters.task, set: { counted } })
      .run();
  }

  budgets(terms: Terms, person: string): Budget[] {
    return budgetsOf(terms, person).map((budget) => {
      const used = this.#month(budget.of === "person" ? person : undefined);
      return { ...budget, spent: amountOf(budget.unit, terms.prices, used) };
    });
  }

  /** Less what one turn has used, which its gateway knows better. */
  budgetsBeside(terms: Terms, person: string, task: string, turn: number): Budget[] {
    const own = this.#db
      .select()
      .from(usage)
      .where(and(eq(usage.task, task), eq(usage.turn, turn), eq(usage.personal, false)))
      .all();
    return this.budgets(terms, person).map((budget) => ({
      ...budget,
      spent: budget.spent - amountOf(budget.unit, terms.prices, own),
    }));
  }

  monthTokens(): number {
    return this.#month(undefined).reduce((sum, used) => sum + tokensOf(used), 0);
  }

  sums(period: Period, by: Dimension | "day"): (Sum & { key: string })[] {
    return this.#db
      .select({ key: usage[by], ...sums })
      .from(usage)
      .where(matches(period))
      .groupBy(usage[by], usage.model, usage.personal)
      .all();
  }

  days(period: Period): string[] {
    const rows = this.#db.selectDistinct({ day: usage.day }).from(usage).where(matches(period)).orderBy(usage.day);
    return rows.all().map(({ day }) => day);
  }

  rows(period: Period): DayRow[] {
    const { person, environment, task, model, personal } = usage;
    return this.#db
      .select({ person, environment, task, ...sums })
      .from(usage)
      .where(matches(period))
      .groupBy(person, environment, task, model, personal)
      .all();
  }

  #month(person: string | undefined): ModelUsage[] {
    return this.#db
      .select({ model: months.model, ...eachCount(months, summed) })
      .from(months)
      .where(and(eq(months.month, monthOf(Date.now())), person === undefined ? undefined : eq(months.person, person)))
      .groupBy(months.model)
      .all();
  }

  #count(task: string, use: Metered): void {
    const row = { ...use, task, day: dayOf(use.at), month: monthOf(use.at), requests: 1 };
    const target = [usage.task, usage.turn, usage.day, usage.person, usage.model, usage.personal];
    this.#db
      .insert(usage)
      .values(row)
      .onConflictDoUpdate({ target, set: eachCount(usage, increased) })
      .run();
    if (use.personal) return;
    const ofMonth = [months.month, months.person, months.model];
    this.#db
      .insert(months)
      .values(row)
      .onConflictDoUpdate({ target: ofMonth, set: eachCount(months, increased) })
      .run();
  }
}
