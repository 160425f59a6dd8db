import assert from "node:assert/strict";
import { expect, test } from "vitest";
import { SlipwayError } from "../../protocol/errors.ts";
import { createTask } from "../../workers/tasks/machine/create.ts";
import { taskMachine } from "../../workers/tasks/machine/decide.ts";
import { ordersFor } from "../../workers/tasks/machine/orders.ts";
import { approval, author, base, funding, taskSeed, turnResult } from "../faults/simulation/samples.ts";
import { forSeeds } from "../faults/simulation/seeds.ts";

const SEEDS = 150;
const STEPS = 120;

const ENDINGS = [
  ...Array(4).fill(turnResult("completed")),
  turnResult("failed", "codex_failed"),
  turnResult("failed", "rate_limited"),
  turnResult("interrupted", "codex_ended"),
  turnResult("interrupted", "runner_lost"),
];

/** A task in the machine alone, with a record of every step that it has taken. */
class History {
  now = 0;
  state;
  entries = new Map();
  /** Refused commands are left out. */
  steps = [];

  constructor() {
    this.#keep(createTask(taskSeed(this.now), this.facts));
  }

  get facts() {
    const unfinishedSince = () => [...this.entries.values()].filter(({ body }) => body.state === "open");
    return { now: this.now, entry: (id) => this.entries.get(id), unfinishedSince };
  }

  get orders() {
    return ordersFor(this.state, this.facts.entry, funding).turn;
  }

  decide(input) {
    const [before, orders] = [this.state, this.orders];
    try {
      const { entries = [] } = this.#keep(taskMachine.decide(before, input, this.facts));
      this.steps.push({ input, before, orders, after: this.state, entries, now: this.now });
    } catch (error) {
      if (!(error instanceof SlipwayError)) throw error;
    }
  }

  #keep(decision) {
    this.state = decision.state;
    for (const entry of decision.entries ?? []) this.entries.set(entry.id, entry);
    return decision;
  }
}

/** Any command at any time, and any event that a runner could send, however late. */
function play(random) {
  const history = new History();
  const messages = ["first"];
  const requests = ["none"];
  /** What the runner has been told to give Codex. It confirms each once and in order, until it has ended that turn. */
  const given = [];
  let unconfirmed = [];
  const recent = (items) => random.pick(items.slice(-3));
  const turn = () => Math.max(1, history.state.task.turn.number - (random.chance(15) ? 1 : 0));
  const fresh = (items, prefix) => items[items.push(`${prefix}${items.length}`) - 1];
  const command = (weight, make) => ({ weight, make: () => ({ author, id: `id${history.steps.length}`, ...make() }) });
  const event = (weight, make) => ({ weight, make });

  const inputs = [
    command(14, () => {
      const id = fresh(messages, "message");
      return { type: "message", id, prompt: id, attachments: [], mode: random.pick(["queue", "steer"]) };
    }),
    command(2, () => ({ type: "editQueued", message: recent(messages), position: random.between(1, 4) })),
    command(2, () => ({ type: "deleteQueued", message: recent(messages) })),
    command(3, () => ({ type: "sendQueued", message: recent(messages) })),
    command(3, () => ({ type: "pauseQueue", paused: random.chance(40) })),
    command(4, () => ({ type: "stop" })),
    command(5, () => ({ type: "continue" })),
    command(1, () => ({ type: "compact" })),
    command(1, () => ({ type: "acceptPlan" })),
    command(1, () => ({ type: "setGoal", objective: "A goal.", tokenBudget: null })),
    command(1, () => ({ type: "changeGoal", status: random.pick(["active", "paused"]) })),
    command(1, () => ({ type: "clearGoal" })),
    command(1, () => ({ type: "change", archived: random.chance(20) })),
    command(1, () => ({ type: "change", settings: { plan: random.chance(40) } })),
    command(8, () => {
      const answer = { choice: random.pick(["accept", "decline"]), values: {} };
      return { type: "answer", request: recent(requests), answer };
    }),
    event(6, () => ({ type: "runnerJoined", runner: "runner" })),
    event(8, () => ({ type: "turnStarted", turn: turn(), base, directory: "/workspace/repository" })),
    event(12, () => unconfirmed.shift() ?? { type: "waiting", reason: "In line." }),
    event(5, () => ({ type: "asked", turn: turn(), request: approval(fresh(requests, "request")) })),
    event(2, () => ({ type: "settled", request: recent(requests) })),
    event(12, () => ({ type: "turnEnded", turn: turn(), result: random.pick(ENDINGS) })),
    event(1, () => ({ type: "runnerLost" })),
    event(1, () => ({ type: "refused", problem: turnResult("failed", "model_missing").problem })),
    event(6, () => ({ type: "deadline" })),
  ];
  for (let step = 0; step < STEPS; step++) {
    history.now += random.between(0, random.chance(10) ? 40_000 : 1000);
    const input = random.weighted(inputs).make();
    // A runner reports only once it has joined.
    if ("turn" in input) history.decide({ type: "runnerJoined", runner: "runner" });
    history.decide(input);
    if (input.type === "turnEnded") unconfirmed = unconfirmed.filter(({ turn }) => turn > input.turn);
    const { number, action, message, steers = [] } = history.orders ?? {};
    for (const { id } of action === "prompt" ? [message, ...steers] : steers) {
      if (given.includes(`${number}/${id}`)) continue;
      given.push(`${number}/${id}`);
      unconfirmed.push({ type: "delivered", turn: number, message: id });
    }
  }
  return history;
}

const histories = new Map();

/** Checks a property of each seed's history. `property` gives how many cases it met, so that it cannot hold for want of any. */
async function check(property) {
  let cases = 0;
  await forSeeds(SEEDS, (random) => {
    const key = random.between(0, 2 ** 31);
    if (!histories.has(key)) histories.set(key, play(random));
    cases += property(histories.get(key));
  });
  expect(cases).toBeGreaterThan(0);
}

const started = ({ before, after }) => after.task.turn.number > before.task.turn.number;
const ofType = (steps, type) => steps.filter(({ input }) => input.type === type);

test("every accepted message is in the queue or the journal once, or was deleted", () =>
  check(({ steps }) => {
    const accepted = new Set(["first"]);
    const written = new Set(["first"]);
    for (const { input, before, after, entries } of steps) {
      if (input.type === "message") accepted.add(input.id);
      if (input.type === "deleteQueued") accepted.delete(input.message);
      for (const { body } of entries.filter(({ body }) => body.kind === "message" && accepted.has(body.message))) {
        const isResend = ["continue", "deadline"].includes(input.type) && !before.delivered;
        assert.ok(isResend || !written.has(body.message), `${body.message} is written twice.`);
        written.add(body.message);
      }
      const queued = after.task.queue.map(({ id }) => id);
      assert.deepEqual([...queued, ...written].sort(), [...accepted].sort());
    }
    return accepted.size - 1;
  }));

test("a message that a crash kept from Codex goes with every later prompt until Codex has it", () =>
  check(({ steps }) => {
    let owed = [];
    let cases = 0;
    /** The prompts that each turn's orders have held. */
    const ordered = new Map();
    for (const { input, before, orders, after, entries } of steps) {
      // One that Continue sends again is that turn's own, and a Stop withdraws it.
      owed = owed.filter((id) => !entries.some(({ body }) => body.message === id));
      if (orders?.action === "prompt" && !before.delivered) {
        const { id } = orders.message;
        const prompts = [...orders.unheard, orders.message].map(({ prompt }) => prompt);
        ordered.set(orders.number, { id, prompts });
        for (const missed of owed) assert.ok(prompts.includes(missed), `${missed} is lost.`);
        cases += owed.length;
        const hasCrashed = ["codex_ended", "runner_lost"].includes(after.task.turn.problem?.code);
        if (hasCrashed && id.startsWith("message")) owed.push(id);
      }
      if (input.type === "delivered" && ordered.get(input.turn)?.id === input.message)
        owed = owed.filter((prompt) => !ordered.get(input.turn).prompts.includes(prompt));
    }
    return cases;
  }));

test("one answer to a request wins, and it is the one that the runner and the history get", () =>
  check(({ steps, entries }) => {
    const answers = ofType(steps, "answer");
    assert.equal(new Set(answers.map(({ input }) => input.request)).size, answers.length);
    for (const { input, after } of answers) {
      assert.deepEqual(after.answers[input.request], input.answer);
      assert.equal(entries.get(`request-${input.request}`).body.state.choice.id, input.answer.choice);
    }
    return answers.length;
  }));

test("every turn that is over has one end, whose status never changes, and leaves no request open", () =>
  check(({ steps }) => {
    const ends = new Map();
    for (const { after, entries } of steps) {
      for (const { id, body } of entries.filter(({ body }) => body.kind === "turnEnd")) {
        const end = { id, status: body.turn.status };
        assert.notEqual(end.status, "running");
        assert.deepEqual(end, ends.get(body.turn.number) ?? end);
        ends.set(body.turn.number, end);
      }
      const { status, turn, requests } = after.task;
      assert.equal(ends.size, status === "idle" ? turn.number : turn.number - 1);
      assert.equal(status === "waiting", requests.length > 0);
    }
    return ends.size;
  }));

test("a Stop ends the turn within 8 s, whatever else happens and even if nothing does", () =>
  check(({ steps }) => {
    let stop = { turn: 0, now: 0 };
    for (const { input, after, now } of steps) {
      if (input.type === "stop" && stop.turn !== after.task.turn.number) stop = { turn: after.task.turn.number, now };
      if (stop.turn !== after.task.turn.number || after.task.status === "idle") continue;
      const deadline = taskMachine.deadline(after);
      assert.ok(deadline !== null && deadline <= stop.now + 8000);
      const facts = { now: deadline, entry: () => undefined, unfinishedSince: () => [] };
      assert.equal(taskMachine.decide(after, { type: "deadline" }, facts).state.task.status, "idle");
    }
    return ofType(steps, "stop").length;
  }));

test("nothing starts by itself after a Stop or a failure, except when a rate limit lifts", () =>
  check(({ steps }) => {
    let stoppedTurn = 0;
    let cases = 0;
    for (const step of steps) {
      const { input, before, entries } = step;
      const { turn, pause } = before.task;
      if (input.type === "stop") stoppedTurn = turn.number;
      const end = entries.find(({ body }) => body.kind === "turnEnd" && body.turn.number === turn.number);
      const { status } = end?.body.turn ?? turn;
      const isHalted = stoppedTurn === turn.number || status === "failed" || status === "interrupted";
      if (input.author || !isHalted) continue;
      const hasLifted = input.type === "deadline" && stoppedTurn !== turn.number && pause && pause.until <= step.now;
      assert.ok(hasLifted || !started(step), `${input.type} started turn ${turn.number + 1}.`);
      cases += 1;
    }
    return cases;
  }));
