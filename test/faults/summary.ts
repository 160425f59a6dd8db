import { faults } from "./faults.ts";
import { numbersIn } from "./model.ts";
import { isDuring, turnsOf } from "./promises.ts";
import type { RunResult } from "./run.ts";

/** How many faults of each kind struck. */
export function countFaults({ struck }: RunResult): Record<string, number> {
  return Object.fromEntries(faults.map(({ name }) => [name, struck.filter((blow) => blow.name === name).length]));
}

/** How much work the faults met. */
export function countWork({ accounts, struck, leases, staleTries }: RunResult): Record<string, number> {
  const turns = accounts.flatMap(turnsOf);
  const completed = turns.filter(({ status }) => status === "completed");
  const entries = accounts.flatMap((account) => account.entries);
  const sent = accounts.flatMap((account) => account.sent);
  const written = entries.flatMap(({ body, text }) => (body.kind === "message" ? numbersIn(text) : []));
  const repeats = (numbers: number[]): number => numbers.length - new Set(numbers).size;
  const moves = [...Map.groupBy(leases, ({ task }) => task).values()].flatMap((own) =>
    own.filter(({ runner }, index) => runner !== (own[index + 1]?.runner ?? runner)),
  );
  return {
    Tasks: accounts.length,
    "Acknowledged messages": sent.length,
    "Messages that joined a running turn": entries.filter(
      ({ body }) => body.kind === "message" && body.action === "steer",
    ).length,
    "Messages that Continue sent again": repeats(written),
    "Repeats in the model's thread": repeats(accounts.flatMap(({ thread }) => thread)),
    "Messages whose command ran": new Set(accounts.flatMap(({ ran }) => ran)).size,
    "Approvals given": entries.filter(({ body }) => body.kind === "request" && body.state.status === "answered").length,
    Turns: turns.length,
    "Turns interrupted": turns.filter(({ status }) => status === "interrupted").length,
    "Turns completed": completed.length,
    "Turns completed while a fault struck": completed.filter((turn) => struck.some(({ at }) => isDuring(turn, at)))
      .length,
    "Moves to another runner": moves.length,
    "Moves from a lost runner": moves.filter(({ isHandedBack }) => !isHandedBack).length,
    "Calls under a lease that had moved": staleTries,
  };
}
