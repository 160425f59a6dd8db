import { expect, test } from "vitest";
import { runFaults } from "../faults/run.ts";
import { countFaults, countWork } from "../faults/summary.ts";

const SEED = "1";

test(`every promise holds through each kind of fault (seed ${SEED})`, { timeout: 600_000 }, async () => {
  const result = await runFaults({ count: 30, seed: SEED });
  expect(result.broken).toEqual([]);
  expect(Object.values(countFaults(result))).not.toContain(0);
  const work = countWork(result);
  expect(work["Turns completed while a fault struck"]).toBeGreaterThan(0);
  expect(work["Moves from a lost runner"]).toBeGreaterThan(0);
});
