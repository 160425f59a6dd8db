import { setTimeout as sleep } from "node:timers/promises";
import { problemOf } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Enrolment, RunnerChange } from "../../protocol/runners.ts";
import type { TaskDetail } from "../../protocol/tasks.ts";
import { descendantsOf } from "../support/processes.ts";
import type { Blow, Fault } from "./blow.ts";
import { numbersIn } from "./model.ts";
import { eventually } from "./patience.ts";
import type { Random } from "./random.ts";
import { type RestartingRunner, taskOf } from "./runner.ts";
import { SHORT_LIVED, type Stack } from "./stack.ts";

// The faults that take a whole runner out of use for a while, so that its tasks have to move.

/** The edge notices a silent socket after 30 s. A partition that has moved nothing by this time is healed anyway. */
const LONGEST_PARTITION_MS = 60_000;

type Victim = Enrolment & { runner: RestartingRunner };

/** A runner suffers one of these faults at a time, and any others besides. */
const afflicted = new WeakSet<RestartingRunner>();

function spared({ runners }: Stack): Victim[] {
  return runners.flatMap((runner) => {
    const { identity } = runner;
    return identity && !afflicted.has(runner) ? { ...identity, runner } : [];
  });
}

const hasTask = ({ runner }: Victim): boolean => descendantsOf(runner.pid).some(({ pid }) => taskOf(pid));

function afflict<Result>({ runner }: Victim, course: () => Promise<Result>): Promise<Result> {
  afflicted.add(runner);
  return course().finally(() => afflicted.delete(runner));
}

/** Hits a runner that has a task awake. */
function onRunner(
  excuses: Blow["excuses"],
  course: (stack: Stack, victim: Victim, random: Random) => Promise<unknown>,
): Fault["strike"] {
  return (stack, random) => {
    const victim = random.pick(spared(stack).filter(hasTask));
    return victim && { excuses, runner: victim.token, over: afflict(victim, () => course(stack, victim, random)) };
  };
}

function setDrain({ install: { client, team } }: Stack, { id }: Victim, drain: RunnerChange["drain"]) {
  return eventually("the edge to take a change to a runner", () =>
    client.call("PATCH /teams/:team/runners/:runner", { team, runner: id, body: { drain } }),
  );
}

async function drain(stack: Stack, victim: Victim, random: Random): Promise<void> {
  const { client, team } = stack.install;
  await setDrain(stack, victim, { seconds: random.between(0, 2) });
  if (random.chance(70)) {
    await eventually(`runner ${victim.id} to drain`, async () => {
      const { runners } = await client.call("GET /teams/:team/runners", { team });
      return runners.some(({ id, status }) => id === victim.id && status === "drained");
    });
  }
  await sleep(random.between(0, 2000));
  await setDrain(stack, victim, false);
}

/** Half of the time the operator revokes the old runner, and otherwise the edge has to give up on it. */
async function loseDisk({ install: { client, team } }: Stack, victim: Victim, random: Random): Promise<void> {
  await victim.runner.replace();
  if (random.chance(50)) return;
  await eventually("the edge to revoke a runner", () =>
    client
      .call("DELETE /teams/:team/runners/:runner", { team, runner: victim.id })
      .catch((error) => problemOf(error).code === "not_found" || Promise.reject(error)),
  );
}

async function partition({ runnerProxy }: Stack, { token }: Victim, lasting: Promise<unknown>): Promise<void> {
  await lasting.finally(runnerProxy.partition(token));
}

async function untilTaskMoves({ leases }: Stack, { token }: Victim, random: Random): Promise<void> {
  const held = leases.heldBy(token).filter(({ isHandedBack }) => !isHandedBack);
  const deadline = Date.now() + LONGEST_PARTITION_MS;
  await eventually(
    "the end of a partition",
    () => Date.now() > deadline || held.some(({ task }) => leases.at(task)?.runner !== token),
  );
  await sleep(random.between(0, 3000));
}

const partitionForLong = onRunner("runner_lost", (stack, victim, random) =>
  partition(stack, victim, untilTaskMoves(stack, victim, random)),
);

/** It has hit once a stalled turn has run out of time and the task has gone on elsewhere. */
async function outliveLifetime(stack: Stack): Promise<Blow | undefined> {
  const { install, leases, model } = stack;
  const { client, team } = install;
  const query = { environment: SHORT_LIVED, state: "active" } as const;
  const [active] = (await client.call("GET /teams/:team/tasks", { team, query })).tasks;
  const victim = active && spared(stack).find(({ token }) => token === leases.at(active.id)?.runner);
  if (!active || !victim) return undefined;
  const task = active.id;
  const read = (): Promise<TaskDetail> =>
    eventually(`task ${task}`, () => client.call("GET /teams/:team/tasks/:task", { team, task }));

  return afflict(victim, async () => {
    const { turn, status } = await read();
    if (status !== "running") return undefined;
    const [message = 0] = numbersIn(active.title);
    model.stalled.add(message);
    await setDrain(stack, victim, { seconds: limits.longestTurnSeconds });
    const { problem } = await eventually(`the end of turn ${turn.number} in task ${task}`, async () =>
      (await read()).turns.find(({ number, endedAt }) => number === turn.number && endedAt !== null),
    );
    model.stalled.delete(message);
    const hasExpired = problem?.code === "timed_out";
    if (hasExpired) await eventually(`task ${task} to move`, () => leases.at(task)?.runner !== victim.token);
    await setDrain(stack, victim, false);
    return hasExpired ? { task } : undefined;
  });
}

export const fleetFaults: Fault[] = [
  { name: "drained runner", weight: 4, strike: onRunner("runner_drained", drain) },
  { name: "kill -9 of a runner, disk deleted", weight: 2, strike: onRunner("runner_lost", loseDisk) },
  {
    name: "brief partition",
    weight: 3,
    strike: onRunner(undefined, (stack, victim, random) => partition(stack, victim, sleep(random.between(500, 5000)))),
  },
  {
    name: "long partition",
    weight: 1,
    // With both runners cut off, no task would have anywhere to go.
    strike: (stack, random) => (stack.runnerProxy.isPartitioned ? undefined : partitionForLong(stack, random)),
  },
  { name: "turn out of time, then moved", weight: 1, strike: outliveLifetime },
];
