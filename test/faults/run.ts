import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../protocol/errors.ts";
import { unlessAborted } from "../../runner/failures.ts";
import { type Fault, faults } from "./faults.ts";
import { requireNoLeftovers } from "./leftovers.ts";
import { eventually, PATIENCE_MS } from "./patience.ts";
import { type Account, Person } from "./person.ts";
import { brokenPromises, type Struck } from "./promises.ts";
import { Random } from "./random.ts";
import { RUNNER_CAPACITY, type Stack, startStack } from "./stack.ts";

const LONGEST_GAP_MS = 1200;
/** How many faults may be waiting for something to hit. */
const AIMING = 5;

export type RunOptions = { count: number; seed: string; log?(line: string): void };
export type RunResult = { struck: Struck[]; accounts: Account[]; broken: string[] };

/** Every kind once, at seeded places, and the rest by weight. */
function plan(count: number, random: Random): Fault[] {
  const planned = Array.from({ length: Math.max(0, count - faults.length) }, () => random.weighted(faults));
  for (const fault of faults.slice(0, count)) planned.splice(random.between(0, planned.length), 0, fault);
  return planned;
}

/** Works on several tasks at once while `count` faults strike, and says which promises were broken. */
export async function runFaults({ count, seed, log }: RunOptions): Promise<RunResult> {
  await using started = new AsyncDisposableStack();
  const stack = await startStack(started);
  const random = new Random(seed);
  const result: RunResult = { struck: [], accounts: [], broken: [] };
  const enough = new AbortController();
  const fail = (error: unknown): void => {
    result.broken.push(messageOf(error));
    log?.(messageOf(error));
    enough.abort();
  };

  let newestNumber = 0;
  const keepWorking = async (desk: Random): Promise<void> => {
    for (let task = 0; !enough.signal.aborted; task++) {
      const account = await new Person(stack, desk.branch(task), () => ++newestNumber).work(enough.signal);
      result.accounts.push(account);
      for (const sentence of brokenPromises(account, result.struck)) {
        result.broken.push(sentence);
        log?.(sentence);
      }
    }
  };
  const people = Array.from({ length: RUNNER_CAPACITY + 1 }, (_, desk) =>
    keepWorking(random.branch(`desk ${desk}`)).catch(fail),
  );

  const aiming = new Set<Promise<void>>();
  const courses: Promise<unknown>[] = [];
  const inject = async (fault: Fault, aim: Random): Promise<void> => {
    const { over, ...struck } = await strike(stack, fault, aim);
    result.struck.push(struck);
    log?.(`${result.struck.length}/${count} ${fault.name}${struck.task ? ` of task ${struck.task}` : ""}`);
    if (over) courses.push(over.catch(fail));
  };
  for (const [index, fault] of plan(count, random.branch("plan")).entries()) {
    await sleep(random.between(0, LONGEST_GAP_MS));
    while (aiming.size >= AIMING) await Promise.race(aiming);
    if (enough.signal.aborted) break;
    const injected: Promise<void> = inject(fault, random.branch(index))
      .catch(fail)
      .finally(() => aiming.delete(injected));
    aiming.add(injected);
  }
  await Promise.all(aiming);
  enough.abort();
  await Promise.all([...people, ...courses]);

  await requireNoLeftovers(stack).catch(fail);
  for (const crash of stack.runner.crashes) fail(`The runner ended by itself (${crash}).`);
  return result;
}

/** A fault counts only once it has hit something. */
function strike(stack: Stack, fault: Fault, aim: Random): Promise<Struck & { over?: Promise<unknown> }> {
  return eventually(`something for "${fault.name}" to hit`, async () => {
    const at = Date.now();
    const blow = await unlessAborted(Promise.resolve(fault.strike(stack, aim)), AbortSignal.timeout(PATIENCE_MS));
    return blow && { ...blow, name: fault.name, at };
  });
}
