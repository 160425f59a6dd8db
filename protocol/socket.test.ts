import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { openSocket } from "./socket.ts";

/** A connection on which nothing happens until the test makes it. */
class Line extends EventTarget {
  static all: Line[] = [];
  readyState = 0;

  constructor() {
    super();
    Line.all.push(this);
  }

  send(): void {}

  close(): void {
    this.readyState = 3;
  }

  open(): void {
    this.readyState = 1;
    this.dispatchEvent(new Event("open"));
  }

  receive(data: string): void {
    this.dispatchEvent(new MessageEvent("message", { data }));
  }

  fail(): void {
    this.readyState = 3;
    this.dispatchEvent(new CloseEvent("close"));
  }
}

const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);
const states = () => Line.all.map((line) => ["connecting", "open", "closing", "closed"][line.readyState]);

async function connected() {
  const events: (string | boolean)[] = [];
  const record = (event: string | boolean) => void events.push(event);
  const socket = openSocket({ url: "ws://edge.test", WebSocket: Line, onMessage: record, onStatus: record });
  await pass(0);
  Line.all[0].open();
  return { socket, events };
}

beforeEach(() => {
  Line.all = [];
  vi.useFakeTimers();
});
afterEach(() => vi.useRealTimers());

test("a probed connection that answers at once is left alone", async () => {
  const { socket, events } = await connected();
  socket.probe();
  Line.all[0].receive("pong");
  await pass(9000);
  expect(states()).toEqual(["open"]);
  expect(events).toEqual([true]);
});

test("a probed connection that is dead gives way to a new one, and is not heard again", async () => {
  const { socket, events } = await connected();
  socket.probe();
  await pass(200);
  const [dead, fresh] = Line.all;
  fresh.open();
  dead.receive("late");
  fresh.receive("snapshot");
  await pass(9000);
  expect(states()).toEqual(["closed", "open"]);
  expect(events).toEqual([true, false, true, "snapshot"]);
});

test("a probed connection that is only slow is kept, however often it is probed", async () => {
  const { socket, events } = await connected();
  for (let probes = 0; probes < 3; probes++) {
    socket.probe();
    await pass(1000);
  }
  for (let probes = 0; probes < 3; probes++) Line.all[0].receive("pong");
  await pass(6000);
  expect(states()).toEqual(["open", "closed"]);
  expect(events).toEqual([true]);
});

test("what arrived while the page was frozen does not pass for a sign of life", async () => {
  const { socket } = await connected();
  await pass(10_000);
  socket.probe();
  Line.all[0].receive("old news");
  Line.all[0].receive("pong");
  await pass(200);
  expect(states()).toEqual(["open", "connecting"]);
});

test("a probe skips the pause between attempts, and lets a slow handshake finish", async () => {
  const { socket, events } = await connected();
  for (let failures = 0; failures < 12; failures++) {
    await pass(3000);
    Line.all.at(-1).fail();
  }
  const attempts = Line.all.length;
  socket.probe();
  await pass(1);
  expect(Line.all).toHaveLength(attempts + 1);

  for (let probes = 0; probes < 8; probes++) {
    socket.probe();
    await pass(1000);
  }
  expect(states().slice(attempts)).toEqual(["connecting"]);
  Line.all.at(-1).open();
  expect(events.at(-1)).toBe(true);
});

test("closing during a race leaves nothing open", async () => {
  const { socket } = await connected();
  socket.probe();
  await pass(200);
  socket.close();
  socket.probe();
  await pass(60_000);
  expect(states()).toEqual(["closed", "closed"]);
});
