import { inFairOrder } from "../fleet/fairness.ts";
import { limitOf, type Terms } from "./terms.ts";

/** A turn that runs or wants to. */
export type TurnClaim = { turn: number; person: string; admitted: boolean };

const turnsAtOnce = (count: number): string => `${count} ${count === 1 ? "turn" : "turns"} at once`;

function obstacle(terms: Terms, person: string, ofTeam: number, ofPerson: number): string | undefined {
  const [quota, team, own] = [terms.quota, terms.limits.team, limitOf(terms, person)].map(
    ({ turns }) => turns ?? Number.POSITIVE_INFINITY,
  );
  if (quota !== undefined && ofTeam >= quota) return `The operator lets this team run ${turnsAtOnce(quota)}.`;
  if (own !== undefined && ofPerson >= own) return `Whoever sent this may run ${turnsAtOnce(own)}.`;
  return team !== undefined && ofTeam >= team ? `The team may run ${turnsAtOnce(team)}.` : undefined;
}

/**
 * Why each turn that waits has to go on waiting; nothing for one that may start. Whoever has the fewest running goes
 * first, so that one person's backlog does not hold up the team.
 */
export function admit<Claim extends TurnClaim>(claims: Claim[], terms: Terms): Map<Claim, string | undefined> {
  const running = claims.filter(({ admitted }) => admitted);
  const counts = new Map(
    [...Map.groupBy(running, ({ person }) => person)].map(([person, own]) => [person, own.length]),
  );
  const countOf = (person: string): number => counts.get(person) ?? 0;
  let total = running.length;
  const verdicts = new Map<Claim, string | undefined>();
  for (const claim of inFairOrder(
    claims.filter(({ admitted }) => !admitted),
    ({ person }) => person,
    countOf,
  )) {
    const reason = obstacle(terms, claim.person, total, countOf(claim.person));
    verdicts.set(claim, reason);
    if (reason) continue;
    counts.set(claim.person, countOf(claim.person) + 1);
    total += 1;
  }
  return verdicts;
}
