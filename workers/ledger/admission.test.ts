import { expect, test } from "vitest";
import { admit } from "./admission.ts";

const terms = ({ quota = null, team = null, member = null, people = {} }) => ({
  prices: [],
  quota: { turns: quota, members: null, environments: null },
  limits: { team: { turns: team }, member: { turns: member }, people },
});

/** Each word is a person's turn: in capitals if it runs. Gives the places in the line of those that may start. */
function starting(line: string, limits): number[] {
  const claims = line
    .split(" ")
    .map((word) => ({ turn: 1, person: word.toLowerCase(), admitted: word !== word.toLowerCase() }));
  const verdicts = admit(claims, terms(limits));
  return claims.flatMap((claim, index) => (verdicts.has(claim) && !verdicts.get(claim) ? index : []));
}

test("a person at their limit holds up nobody behind them", () => {
  expect(starting("A a a b", { member: 1 })).toEqual([3]);
});

test("the team's last places go to those who have the fewest running", () => {
  expect(starting("A a a a b b", { team: 4 })).toEqual([1, 4, 5]);
});

test("one person's own limit replaces the members', and null lifts it", () => {
  expect(starting("a a a b b c c", { member: 1, people: { a: { turns: 2 }, b: { turns: null } } })).toEqual([
    0, 1, 3, 4, 5,
  ]);
});

test("the operator's quota holds whatever the team allows itself", () => {
  expect(starting("A b", { quota: 1, team: 5 })).toEqual([]);
  expect(starting("a", { quota: 0 })).toEqual([]);
});
