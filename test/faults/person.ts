import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "../../protocol/client.ts";
import { problemOf } from "../../protocol/errors.ts";
import type { Entry } from "../../protocol/journal.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { Transcript } from "../../protocol/transcript.ts";
import { Journal } from "../support/journal.ts";
import { LOG_FILE, promptFor } from "./model.ts";
import { eventually } from "./patience.ts";
import type { Random } from "./random.ts";
import type { Stack } from "./stack.ts";

const VIEWERS = 2;
const ANSWER_MS = 10_000;
const AGREEMENT_MS = 60_000;

/** What the edge says to a command that the task has moved past, as one from a screen that lags may be. */
const OVERTAKEN = ["wrong_state", "turn_running", "request_closed"];
const TRANSIENT = ["edge_unreachable", "internal"];

/** All that is known of a task at its end. */
export type Account = {
  id: string;
  environment: string;
  /** The numbers of the messages that the edge acknowledged. */
  sent: number[];
  entries: readonly Entry[];
  /** The numbers in the thread, as the model last saw it. */
  thread: number[];
  /** The numbers in the log file, by the task's diff. */
  ran: number[];
  /** The numbers that the diffs of its turns added to that file. */
  shown: number[];
};

/** Someone who works on one task over a bad connection: sends, approves, continues, and watches on two devices. */
export class Person {
  readonly #stack: Stack;
  readonly #environment: string;
  readonly #random: Random;
  readonly #nextNumber: () => number;
  readonly #client: Client;
  readonly #asks: boolean;
  readonly #sent: number[] = [];
  #address = { team: "", task: "" };
  #viewers: Journal<Task>[] = [];

  constructor(stack: Stack, environment: string, random: Random, nextNumber: () => number) {
    this.#stack = stack;
    this.#environment = environment;
    this.#random = random;
    this.#nextNumber = nextNumber;
    this.#client = new Client({ url: stack.clientProxy.url, token: stack.install.token });
    this.#asks = random.chance(50);
  }

  /** Sends messages until it has sent enough or `enough` aborts, and sees them through. */
  async work(enough: AbortSignal): Promise<Account> {
    await this.#start();
    try {
      for (let left = this.#random.between(4, 12); left > 0 && !enough.aborted; left--) {
        await sleep(this.#random.between(0, 2500));
        await this.#attendUntil("a short queue", ({ queue }) => queue.length < 3);
        await this.#send();
      }
      await this.#finish();
      // The model is shown the whole thread once more, after the last fault that could have damaged it.
      const last = await this.#send();
      await this.#finish();
      return await this.#account(last);
    } finally {
      for (const viewer of this.#viewers) viewer.close();
    }
  }

  async #start(): Promise<void> {
    const { team, token } = this.#stack.install;
    const number = this.#nextNumber();
    const settings = { permissions: this.#asks ? ("ask" as const) : ("full" as const) };
    const body = { environment: this.#environment, prompt: promptFor(number, false), settings };
    const { id } = await insist((call) => this.#client.call("POST /teams/:team/tasks", { team, body, ...call }));
    this.#sent.push(number);
    this.#address = { team, task: id };
    const url = this.#client.url("GET /teams/:team/tasks/:task/socket", this.#address);
    this.#viewers = Array.from({ length: VIEWERS }, () => new Journal<Task>(url, token));
  }

  async #send(): Promise<number> {
    const number = this.#nextNumber();
    const prompt = promptFor(number, this.#asks && this.#random.chance(50));
    const body = { prompt, mode: this.#random.chance(50) ? ("steer" as const) : ("queue" as const) };
    await insist((call) =>
      this.#client.call("POST /teams/:team/tasks/:task/messages", { ...this.#address, body, ...call }),
    );
    this.#sent.push(number);
    return number;
  }

  /** A viewer may lag, so the store has the last word. */
  async #finish(): Promise<void> {
    const isDone = ({ turn, queue }: Task): boolean => turn.status === "completed" && queue.length === 0;
    await this.#attendUntil("the end of its turns", async (task) => isDone(task) && isDone(await this.#storedHead()));
  }

  async #attendUntil(what: string, condition: (task: Task) => boolean | Promise<boolean>): Promise<void> {
    await eventually(`${what} in task ${this.#address.task}`, async () => {
      const task = this.#viewers[0]?.transcript?.head;
      if (!task) return false;
      await this.#attend(task).catch((error) => {
        if (!OVERTAKEN.includes(problemOf(error).code)) throw error;
      });
      if (await condition(task)) return true;
      throw new Error(`Its turn ${task.turn.number} is ${task.status}, with ${task.queue.length} in the queue.`);
    });
  }

  async #attend({ requests: [request], status, turn, queuePaused }: Task): Promise<void> {
    const [client, address] = [this.#client, this.#address];
    if (request) {
      const answer = { ...address, request: request.id, body: { choice: "accept" } };
      await insist((call) =>
        client.call("POST /teams/:team/tasks/:task/requests/:request/answer", { ...answer, ...call }),
      );
    } else if (status === "idle" && turn.status !== "completed") {
      await insist((call) => client.call("POST /teams/:team/tasks/:task/continue", { ...address, ...call }));
    } else if (queuePaused) {
      const body = { paused: false };
      await insist((call) => client.call("PUT /teams/:team/tasks/:task/queue", { ...address, body, ...call }));
    }
  }

  async #account(last: number): Promise<Account> {
    const { task: id } = this.#address;
    const agreed = async (): Promise<Transcript<Task>> => {
      const stored = { head: await this.#storedHead(), entries: await this.#storedEntries() };
      for (const viewer of this.#viewers) assert.deepEqual(viewer.transcript, stored);
      return stored;
    };
    const { entries } = await eventually(`the viewers of task ${id} to agree with the store`, agreed, AGREEMENT_MS);
    const changed = entries.filter(({ body }) => body.kind === "turnEnd" && body.turn.changes);
    return {
      id,
      environment: this.#environment,
      sent: this.#sent,
      entries,
      thread: this.#stack.model.threads.get(last) ?? [],
      ran: await this.#logged(),
      shown: (await Promise.all(changed.map(({ turn }) => this.#logged(turn)))).flat(),
    };
  }

  /** The numbers that the task, or one turn of it, added to the log file. */
  async #logged(turn?: number): Promise<number[]> {
    const { task } = this.#address;
    const diff = await eventually(`a diff of task ${task}`, () => this.#stack.install.diff(task, turn));
    const log = diff.split(`+++ b/${LOG_FILE}`)[1] ?? "";
    return [...log.matchAll(/^\+(\d+)$/gm)].map(([, number]) => Number(number));
  }

  async #storedHead(): Promise<Task> {
    const {
      turns: _,
      edits: _edits,
      newerBuild: _newer,
      ...head
    } = await this.#stack.install.client.call("GET /teams/:team/tasks/:task", this.#address);
    return head;
  }

  async #storedEntries(before?: number): Promise<Entry[]> {
    const page = { ...this.#address, query: { before } };
    const { entries } = await this.#stack.install.client.call("GET /teams/:team/tasks/:task/entries", page);
    const oldest = entries[0]?.position ?? 1;
    return oldest > 1 ? [...(await this.#storedEntries(oldest)), ...entries] : entries;
  }
}

/** Repeats a command under one idempotency key until the edge accepts or refuses it. */
async function insist<Answer>(
  command: (call: { idempotencyKey: string; signal: AbortSignal }) => Promise<Answer>,
): Promise<Answer> {
  const idempotencyKey = crypto.randomUUID();
  const [outcome] = await eventually("the edge to answer a command", async () => {
    const attempt = await Promise.allSettled([command({ idempotencyKey, signal: AbortSignal.timeout(ANSWER_MS) })]);
    const [first] = attempt;
    if (first.status === "rejected" && TRANSIENT.includes(problemOf(first.reason).code)) throw first.reason;
    return attempt;
  });
  if (outcome.status === "rejected") throw outcome.reason;
  return outcome.value;
}
