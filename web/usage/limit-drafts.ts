import type { Limit, Limits } from "../../protocol/usage.ts";
import { t } from "../language/text.ts";
import { amountOrNothing, writeAmount } from "./amounts.ts";

/** Limits as they are typed. */
export type LimitDraft = Record<keyof Limit, string>;
export type LimitsDraft = { team: LimitDraft; member: LimitDraft; people: Record<string, LimitDraft> };

export const LIMIT_NAMES: Record<keyof Limit, string> = {
  dollars: t("Dollars a month"),
  tokens: t("Tokens a month"),
  turns: t("Turns at once"),
};

export const NO_LIMIT: LimitDraft = { dollars: "", tokens: "", turns: "" };

/** For one person, this differs from an empty field: it lifts the limit that each member has. */
export function isLifted(text: string): boolean {
  return /^(none|no limit|unlimited|无|不限|无限制)$/i.test(text.trim());
}

function eachPart<Value>(map: (part: keyof Limit) => Value): Record<keyof Limit, Value> {
  return { dollars: map("dollars"), tokens: map("tokens"), turns: map("turns") };
}

function eachHolder<From, To>(
  { team, member, people }: { team: From; member: From; people: Record<string, From> },
  map: (limit: From) => To,
): { team: To; member: To; people: Record<string, To> } {
  const entries = Object.entries(people).map(([person, limit]): [string, To] => [person, map(limit)]);
  return { team: map(team), member: map(member), people: Object.fromEntries(entries) };
}

export function draftOf(limits: Limits): LimitsDraft {
  return eachHolder(limits, (limit) =>
    eachPart((part) => {
      const value = limit[part];
      if (value === undefined) return "";
      return value === null ? t("No limit") : writeAmount(value, part);
    }),
  );
}

/** For a draft that has no fault. */
export function limitsOf(draft: LimitsDraft): Limits {
  return eachHolder(draft, (typed) =>
    eachPart((part) => (isLifted(typed[part]) ? null : amountOrNothing(typed[part], part))),
  );
}
