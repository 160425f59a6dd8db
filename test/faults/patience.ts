import { setTimeout as sleep } from "node:timers/promises";

/** Far more than any recovery needs, even when several faults overlap on a busy machine. */
export const PATIENCE_MS = 300_000;
const POLL_MS = 100;

type Perhaps<Value> = Value | false | undefined;

/** Asks until there is an answer. An error counts as none, and is the cause if patience runs out. */
export async function eventually<Value>(
  what: string,
  ask: () => Perhaps<Value> | Promise<Perhaps<Value>>,
  patienceMs = PATIENCE_MS,
): Promise<Value> {
  const deadline = performance.now() + patienceMs;
  for (let cause = ""; ; await sleep(POLL_MS)) {
    try {
      const answer = await ask();
      if (answer !== undefined && answer !== false) return answer;
    } catch (error) {
      cause = `\n${error}`;
    }
    if (performance.now() > deadline) throw new Error(`Waited ${patienceMs / 1000} s in vain for ${what}.${cause}`);
  }
}
