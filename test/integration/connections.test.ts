import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, test } from "vitest";
import { limits } from "../../protocol/limits.ts";
import type { Task } from "../../protocol/tasks.ts";
import { gate, say } from "../../runner/scripted/steps.ts";
import { FaultProxy } from "../faults/proxy.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { Journal } from "../support/journal.ts";

const slipway = await startInstall();
const proxy = await FaultProxy.open(slipway.url);
afterAll(() => {
  proxy[Symbol.dispose]();
  return slipway.close();
});
const environment = await slipway.publish(new Remote({ "a.txt": "a\n" }));

/** workerd evicts an object after 10 s without an event, such as a look at it or its own alarm, which comes every 15 s. */
const EVICTION_MS = 27_000;

/** Follows a task through the proxy, and gives its connection too. */
async function watch(task: string) {
  const url = slipway.client.url("GET /teams/:team/tasks/:task/socket", { team: slipway.team, task });
  const viewer = new Journal<Task>(url.replace(slipway.url, proxy.url), slipway.token);
  await viewer.until(() => true);
  return { viewer, wire: proxy.wires.find(({ path }) => path.includes(task)) };
}

test.concurrent("a viewer that stops reading is cut off, holds up nobody, and resumes with the store's transcript", async () => {
  const start = gate();
  const count = Math.ceil((1.2 * limits.viewerBacklogCharacters) / limits.entryCharacters / 2);
  const replies = Array.from({ length: count }, (_, index) => String(index).padEnd(limits.entryCharacters, "."));
  const task = await slipway.startTask(environment, [start, ...replies.map((reply) => say(reply))]);
  const { viewer, wire } = await watch(task.id);
  const attentive = slipway.followTask(task.id);
  await start.reached;

  wire.stall();
  start.release();
  await attentive.until(({ head }) => head.status === "idle");
  wire.resume();
  await expect.poll(() => wire.closeCode).toBe(4008);

  const { entries } = await viewer.until(({ head }) => head.status === "idle");
  viewer.close();
  const stored = await slipway.turnEnded(task);
  expect(stored.turn.status).toBe("completed");
  expect(entries).toEqual(stored.entries);
  expect(entries.filter(({ body }) => body.item?.type === "agentMessage").map(({ text }) => text)).toEqual(replies);
});

test.concurrent("an object that is evicted in the middle of a message goes on with the turn, over the same sockets", async () => {
  const quiet = gate();
  const task = await slipway.startTask(environment, [say("Before.", { pauseAt: quiet }), say("After.")]);
  const { viewer, wire } = await watch(task.id);
  const frames: object[] = [];
  wire.loses = (message) => {
    if (message !== "pong") frames.push(JSON.parse(message));
    return false;
  };
  await viewer.until(({ entries }) => entries.some(({ text }) => text === "Before."));

  await sleep(EVICTION_MS);
  const seen = frames.length;
  const partial = await slipway.followTask(task.id).until(() => true);
  expect(partial.entries.at(-1)).toMatchObject({ text: "Before.", body: { state: "open" } });
  quiet.release();
  const { entries } = await viewer.until(({ head }) => head.status === "idle");
  // In so short a turn, only the first broadcast of a new instance has this mark.
  expect(frames[seen]).toHaveProperty("at");
  expect(wire.isHealthy).toBe(true);
  viewer.close();

  const stored = await slipway.turnEnded(task);
  expect(stored.turn.status).toBe("completed");
  expect(entries).toEqual(stored.entries);
  expect(task.script.requests).toHaveLength(1);
});
