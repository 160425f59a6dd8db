import { setTimeout as sleep } from "node:timers/promises";
import type { Problem } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Orders } from "../../protocol/link.ts";
import { runnerDrained, runnerLost, stopped } from "../../protocol/problems.ts";
import { diskFull, explain } from "../failures.ts";
import type { Edge } from "../link/edge.ts";
import { type Drain, type Held, Link } from "../link/link.ts";
import { log } from "../log.ts";
import type { Site } from "../site.ts";
import { dropped } from "../voice/line.ts";
import type { Standbys } from "./standbys.ts";
import type { TaskAssignment } from "./task-directory.ts";
import { TaskSandbox } from "./task-sandbox.ts";
import { TurnRun } from "./turn.ts";
import { Visits } from "./visits.ts";

const FIRST_RETRY_MS = 5000;
const LONGEST_RETRY_MS = 30 * 60_000;

const variablesWithdrawn: Problem = {
  code: "stopped",
  message:
    "The turn was stopped, because the task has new people and no longer gets the variables or extensions that it ran with.",
  hint: "Its files are kept. Continue it.",
};

export type TaskHost = {
  site: Site;
  edge: Edge;
  standbys: Standbys;
  idleMs: number;
  /** The task has become idle, or has begun or ceased to take up a place. */
  onChange(): void;
};

/** A task that this runner has the lease of. It makes what runs match the edge's orders, one turn at a time. */
export class HeldTask implements Held {
  readonly closed: Promise<void>;
  idleSince: number | undefined;
  isStuck = false;
  readonly #host: TaskHost;
  readonly #environment: string;
  readonly #sandbox: TaskSandbox;
  readonly #link: Link;
  readonly #visits: Visits;
  /** Turns that are running or about to, by number. */
  readonly #turns = new Map<number, TurnRun>();
  #work = Promise.resolve();
  #newestTurn: number | undefined;
  #handovers: number | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  /** `unattended` is with terminals running that nobody is attached to; `leaving` is between turns on a draining runner. */
  #use: "busy" | "unattended" | "idle" | "leaving" = "busy";
  #drain: Drain;
  /** Set while it is being saved and offered back. Any new use calls that off. */
  #fallingAsleep: AbortController | undefined;
  #isEnding = false;
  /** What was written after this counts against the task if the disk runs low. */
  #writingSince = Date.now();

  constructor(host: TaskHost, assignment: TaskAssignment) {
    this.#host = host;
    this.#environment = assignment.build.environment;
    this.#link = new Link(host.edge, assignment, host.site.disk.spool(assignment), (orders) => this.#obey(orders));
    this.#sandbox = new TaskSandbox(host.site, host.standbys, assignment, this.#link);
    this.#visits = new Visits({
      sandbox: this.#sandbox,
      betweenTurns: (step) => this.#inTurn(step),
      onChange: () => this.#reconsider(),
    });
    this.#link.onParcel = (parcel) => {
      if (this.#isEnding || this.#use === "leaving") this.#link.pass({ channel: parcel.channel, kind: "cut" });
      else this.#visits.channels.hear(parcel);
    };
    this.#link.onDisconnect = () => void this.#visits.channels.cutAll();
    const stopWatching = host.site.disk.guard.watch({
      written: async () =>
        this.#sandbox.isAwake || this.#visits.terminals.areRunning || assignment.build.spec.services?.length
          ? this.#sandbox.writtenSince(this.#writingSince)
          : 0,
      end: () => this.#endForDisk(),
    });
    this.closed = this.#link.released.then(async (isHandedBack) => {
      stopWatching();
      await this.shutDown();
      await this.#sandbox.close(isHandedBack);
    });
  }

  get waitingTurn(): TurnRun | undefined {
    return this.#turns.values().find(({ waitingSince }) => waitingSince !== undefined);
  }

  offerBack(): void {
    if (this.#fallingAsleep || this.#isEnding || this.#use === "busy") return;
    this.#fallingAsleep = new AbortController();
    void this.#fallAsleep(this.#fallingAsleep.signal);
  }

  drain(drain: Drain): void {
    this.#drain = drain;
    this.#link.setLeaving(drain !== undefined);
    if (drain === "now") this.#interrupt(runnerDrained);
    this.#reconsider();
  }

  drop(): void {
    this.#link.release();
  }

  async shutDown(): Promise<void> {
    this.#isEnding = true;
    clearTimeout(this.#idleTimer);
    this.#fallingAsleep?.abort();
    this.#interrupt(runnerLost);
    await this.#visits.end();
    await this.#work;
    await this.#link.drained();
  }

  #interrupt(problem: Problem): void {
    for (const turn of this.#turns.values()) turn.interrupt(problem);
  }

  /** The lease goes back only once the edge has everything. Until then the task has no process, and this keeps trying. */
  async #fallAsleep(signal: AbortSignal): Promise<void> {
    await this.#visits.end();
    for (let failures = 0; !signal.aborted; failures++) {
      const problem = await this.#inTurn(() => this.#sandbox.sleep(signal)).then(() => undefined, explain);
      if (signal.aborted) return;
      if (!problem) return this.#link.offerBack(true);
      log("error", "A task could not be saved.", { error: problem.code });
      if (failures === 1) this.#admitStuck(problem);
      await sleep(Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS), undefined, { signal }).catch(() => {});
    }
  }

  #admitStuck({ message }: Problem): void {
    const turn = this.#newestTurn ?? 0;
    const text = `The task could not be saved whole, so it stays on its runner, which keeps trying. ${message}`;
    this.#link.report({
      type: "put",
      entry: { id: `${turn}-unsaved`, turn, text, body: { kind: "notice", level: "warning" } },
    });
    this.isStuck = true;
    this.idleSince = undefined;
    this.#host.onChange();
  }

  async #endForDisk(): Promise<void> {
    this.#interrupt(diskFull);
    await Promise.all([this.#sandbox.endAll(), this.#visits.terminals.stopAll()]);
    this.#writingSince = Date.now();
  }

  #obey(orders: Orders): void {
    const { turn: order, provisions, endTerminals, closeTerminals = [], handovers, endedCall, isArchived } = orders;
    this.#sandbox.provide(provisions);
    if (this.#isEnding) return;
    if (handovers !== (this.#handovers ?? handovers)) this.#startAfresh();
    this.#handovers = handovers;
    this.#newestTurn ??= this.#pickUp(order?.number);
    if (order && order.number > this.#newestTurn) {
      this.#newestTurn = order.number;
      this.#visits.git.stopLooking();
      this.#enqueue(order.number, async (turn) => {
        await turn.run(order);
        void this.#link.drained().then(() => this.#host.standbys.hurry(this.#environment));
        const hasChanges = this.#sandbox.record.content.turn?.result?.changes?.task;
        if (hasChanges && !this.#isEnding) this.#visits.git.lookSoon(order.branch.name);
      });
    }
    for (const [number, turn] of this.#turns) if (number !== order?.number || order.stop) turn.interrupt(stopped);
    if (this.#drain === "now") this.#interrupt(runnerDrained);
    if (order) this.#turns.get(order.number)?.obey(order);
    for (const terminal of endTerminals) this.#sandbox.endTerminal(terminal);
    if (endedCall) this.#sandbox.lines.of(endedCall).end(stopped);
    if (closeTerminals.length > 0) void this.#visits.terminals.close(closeTerminals);
    if (isArchived) void this.#visits.terminals.stopAll();
    this.#reconsider();
  }

  /** The task has new people. Terminals go at once, with their output; Codex and what it started, after a running turn. */
  #startAfresh(): void {
    void this.#visits.terminals.close();
    void this.#visits.endApps();
    this.#sandbox.lines.end(dropped("The task has new people."));
    if (this.#sandbox.hasStaleVariables || this.#sandbox.hasStaleThread) this.#interrupt(variablesWithdrawn);
    void this.#then("a handover", () => this.#sandbox.endAll());
  }

  /** Settles the turn that the record left off at, and gives its number. Codex deduplicates nothing, so this must. */
  #pickUp(ordered: number | undefined): number {
    const { turn } = this.#sandbox.record.content;
    // Whatever was running ended with the process that held the task before.
    if (this.#link.hasHistory) this.#visits.terminals.report();
    if (!turn) return 0;
    if (this.#link.hasHistory) this.#link.report({ type: "activity", activity: { terminals: [] } });
    const { number, result } = turn;
    if (!result) this.#enqueue(number, (run) => run.recover());
    else if (number === ordered) this.#enqueue(number, (run) => run.repeat(result));
    return number;
  }

  #enqueue(number: number, act: (turn: TurnRun) => Promise<void>): void {
    const turn = new TurnRun(this.#sandbox, this.#link, number, this.#host.onChange);
    this.#turns.set(number, turn);
    this.#reconsider();
    void this.#then(`turn ${number}`, () => act(turn)).then(() => {
      this.#turns.delete(number);
      this.#reconsider();
    });
  }

  /** Whatever takes checkpoints or saves goes one at a time. */
  #inTurn<Result>(step: () => Promise<Result>): Promise<Result> {
    const done = this.#work.then(step);
    this.#work = done.then(
      () => {},
      () => {},
    );
    return done;
  }

  #then(subject: string, step: () => Promise<void>): Promise<void> {
    return this.#inTurn(step).catch((error) =>
      log("error", "A step of a task could not be recorded.", { step: subject, error }),
    );
  }

  #currentUse(): "busy" | "unattended" | "idle" | "leaving" {
    const { channels, terminals } = this.#visits;
    // Until the first orders, a turn may be waiting to be picked up.
    if (this.#turns.size > 0 || this.#newestTurn === undefined) return "busy";
    if (this.#drain) return "leaving";
    return channels.isInUse ? "busy" : terminals.areRunning ? "unattended" : "idle";
  }

  #reconsider(): void {
    const use = this.#currentUse();
    if (use === this.#use || this.#isEnding) return;
    const wasStuck = this.isStuck;
    this.#use = use;
    this.idleSince = use === "idle" ? Date.now() : undefined;
    this.isStuck = false;
    clearTimeout(this.#idleTimer);
    this.#fallingAsleep?.abort();
    this.#fallingAsleep = undefined;
    this.#link.offerBack(false);
    const { terminals, hasHadAny } = this.#visits;
    if (use === "unattended") {
      this.#idleTimer = setTimeout(() => void terminals.stopAll(), limits.unattendedTerminalMs);
    } else if (use !== "busy") {
      const mayBeUsedAgain = use === "idle" && (this.#sandbox.isAwake || hasHadAny);
      this.#idleTimer = setTimeout(() => this.offerBack(), mayBeUsedAgain ? this.#host.idleMs : 0);
    }
    if (use !== "busy" || wasStuck) this.#host.onChange();
  }
}
