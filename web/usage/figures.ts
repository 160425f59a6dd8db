import { tokensOf } from "../../protocol/costs.ts";
import type { Budget, Total } from "../../protocol/usage.ts";
import { language, locale } from "../language/language.ts";
import { t } from "../language/text.ts";

export type Unit = Budget["unit"];

const DOLLARS = { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" } as const;
const CENTS = new Intl.NumberFormat(language, DOLLARS);
const EXACT = new Intl.NumberFormat(language, { ...DOLLARS, maximumFractionDigits: 6 });
const BRIEF = new Intl.NumberFormat(language, { notation: "compact", maximumSignificantDigits: 3 });
const DAY = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeZone: "UTC" });

export const whole = (count: number): string => count.toLocaleString(language);
export const exactDollars = (amount: number): string => EXACT.format(amount);
export const dayName = (day: string | number): string => DAY.format(new Date(day));

/** A little is not shown as nothing. */
export function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? `<${CENTS.format(0.01)}` : CENTS.format(amount);
}

/** With its unit, and short enough for a chart. */
export function briefly(amount: number, unit: Unit): string {
  return unit === "dollars" ? dollars(amount) : t("{amount} tokens", { amount: BRIEF.format(amount) });
}

export function amountIn(unit: Unit, total: Total): number {
  return unit === "dollars" ? total.dollars : tokensOf(total);
}

/** What has no price at all is not shown as free. */
export function costOf(total: Total): string {
  return total.unpricedTokens > 0 && total.dollars === 0 ? t("No price") : dollars(total.dollars);
}

/** A budget of nothing is spent from the start. */
export function shareOf({ spent, limit }: Budget): number {
  return limit === 0 ? 1 : spent / limit;
}
