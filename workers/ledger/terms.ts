import type { Budget, Limit } from "../../protocol/usage.ts";
import type { TeamRow } from "../teams/tables.ts";

/** What a team and the operator have set. */
export type Terms = Pick<TeamRow, "limits" | "prices" | "quota">;

export function limitOf({ limits }: Terms, person: string): Limit {
  return { ...limits.member, ...(Object.hasOwn(limits.people, person) && limits.people[person]) };
}

export function budgetsOf(terms: Terms, person: string): Omit<Budget, "spent">[] {
  const limits = [
    ["team", terms.limits.team],
    ["person", limitOf(terms, person)],
  ] as const;
  return limits.flatMap(([of, amounts]) =>
    (["dollars", "tokens"] as const).flatMap((unit) => {
      const limit = amounts[unit];
      return typeof limit === "number" ? { of, unit, limit } : [];
    }),
  );
}

/** If not, a turn starts without asking the ledger. */
export function limitsTurns({ limits, quota }: Terms): boolean {
  return [quota, limits.team, limits.member, ...Object.values(limits.people)].some(
    ({ turns }) => typeof turns === "number",
  );
}
