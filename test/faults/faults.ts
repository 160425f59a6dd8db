import { setTimeout as sleep } from "node:timers/promises";
import { descendantsOf, signalIfAlive } from "../support/processes.ts";
import type { Blow, Fault } from "./blow.ts";
import { fleetFaults } from "./fleet-faults.ts";
import { eventually } from "./patience.ts";
import type { FaultProxy, Wire } from "./proxy.ts";
import type { Random } from "./random.ts";
import { isAppServer, taskOf } from "./runner.ts";
import type { Stack } from "./stack.ts";

const ACKNOWLEDGEMENT_WAIT_MS = 1500;

/** Edges that have been killed and are not back yet. */
const restarting = new WeakSet<Stack>();

/** Kills an edge that is up, and keeps other kills away from it until it answers again. */
function killEdge(stack: Stack, kill: () => Promise<void>): Blow | undefined {
  if (restarting.has(stack)) return undefined;
  restarting.add(stack);
  const { client, team } = stack.install;
  const over = kill()
    .then(() => eventually("the edge to come back", () => client.call("GET /teams/:team/runners", { team })))
    .then(() => restarting.delete(stack));
  return { over };
}

async function killHost({ install }: Stack): Promise<void> {
  await install.kill();
  await install.start();
}

function dropSocket(proxy: FaultProxy, random: Random): Blow | undefined {
  const wire = random.pick(proxy.wires);
  wire?.drop();
  return wire && {};
}

/** The edge's end stays open until the run is over, so that it never hears of the loss. */
function leaveHalfOpen(proxy: FaultProxy, random: Random): Blow | undefined {
  const wire = random.pick(proxy.wires);
  if (!wire) return undefined;
  wire.isHalfOpen = true;
  return { over: eventually(`the half-open socket ${wire.path} to be given up`, () => wire.isAbandoned) };
}

/** Loses acknowledgements for a while and then the socket, since TCP loses nothing on a connection that goes on. */
async function loseStored(wire: Wire, forMs: number): Promise<Blow | undefined> {
  const lost = Promise.withResolvers<true>();
  wire.loses = (message) => {
    const isStored = message.startsWith('{"type":"stored"');
    if (isStored) lost.resolve(true);
    return isStored;
  };
  if (await Promise.race([lost.promise, sleep(ACKNOWLEDGEMENT_WAIT_MS)])) {
    return { over: sleep(forMs).then(() => wire.drop()) };
  }
  wire.loses = undefined;
  return undefined;
}

const loseAnswer = (proxy: FaultProxy): Promise<Blow> => new Promise((resolve) => proxy.loseAnswer(() => resolve({})));

export const faults: Fault[] = [
  {
    name: "kill -9 of an app-server",
    weight: 10,
    strike({ runners }, random) {
      const victim = random.pick(runners.flatMap(({ pid }) => descendantsOf(pid)).filter(isAppServer));
      if (!victim) return undefined;
      const task = taskOf(victim.pid);
      signalIfAlive(victim.pid, "SIGKILL");
      return { excuses: "codex_ended", task };
    },
  },
  {
    name: "kill -9 of a runner",
    weight: 4,
    strike({ runners }, random) {
      const victim = random.pick(runners);
      const runner = victim?.identity?.token;
      return runner && victim.kill() ? { excuses: "runner_lost", runner } : undefined;
    },
  },
  {
    name: "kill -9 of workerd",
    weight: 4,
    strike(stack) {
      const workerd = descendantsOf(stack.install.program.pid).find(({ command }) => /^\S*workerd serve/.test(command));
      return workerd && killEdge(stack, async () => signalIfAlive(workerd.pid, "SIGKILL"));
    },
  },
  { name: "kill -9 of the edge's host", weight: 1, strike: (stack) => killEdge(stack, () => killHost(stack)) },
  {
    name: "kill -9 of everything",
    weight: 1,
    strike(stack) {
      const blow = killEdge(stack, () => {
        for (const runner of stack.runners) runner.kill();
        return killHost(stack);
      });
      return blow && { ...blow, excuses: "runner_lost" };
    },
  },
  { name: "dropped runner socket", weight: 20, strike: ({ runnerProxy }, random) => dropSocket(runnerProxy, random) },
  { name: "dropped viewer socket", weight: 15, strike: ({ clientProxy }, random) => dropSocket(clientProxy, random) },
  {
    name: "half-open runner socket",
    weight: 5,
    strike: ({ runnerProxy }, random) => leaveHalfOpen(runnerProxy, random),
  },
  {
    name: "half-open viewer socket",
    weight: 5,
    strike: ({ clientProxy }, random) => leaveHalfOpen(clientProxy, random),
  },
  {
    name: "lost `stored` frames",
    weight: 17,
    strike({ runnerProxy }, random) {
      const wire = random.pick(
        runnerProxy.wires.filter(({ path, isGreeted, loses }) => path.includes("/work/") && isGreeted && !loses),
      );
      return wire && loseStored(wire, random.between(0, 2000));
    },
  },
  { name: "lost answer to a client", weight: 14, strike: ({ clientProxy }) => loseAnswer(clientProxy) },
  { name: "lost answer to an upload", weight: 4, strike: ({ runnerProxy }) => loseAnswer(runnerProxy) },
  ...fleetFaults,
];
