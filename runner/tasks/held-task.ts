import type { Orders } from "../../protocol/link.ts";
import { runnerLost, stopped } from "../../protocol/problems.ts";
import { diskFull } from "../failures.ts";
import type { Edge } from "../link/edge.ts";
import { type Held, Link } from "../link/link.ts";
import type { Site } from "../site.ts";
import type { Standbys } from "./standbys.ts";
import { type TaskAssignment, TaskSandbox } from "./task-sandbox.ts";
import { TurnRun } from "./turn.ts";

export type TaskHost = {
  site: Site;
  edge: Edge;
  standbys: Standbys;
  idleMs: number;
  /** The task has become idle, or has begun or ceased to wait for a person. */
  onChange(): void;
};

/** A task that this runner has the lease of. It makes what runs match the edge's orders, one turn at a time. */
export class HeldTask implements Held {
  readonly closed: Promise<void>;
  idleSince: number | undefined;
  readonly #host: TaskHost;
  readonly #sandbox: TaskSandbox;
  readonly #link: Link;
  /** Turns that are running or about to, by number. */
  readonly #turns = new Map<number, TurnRun>();
  #work = Promise.resolve();
  #newestTurn: number | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #isEnding = false;
  /** What was written after this counts against the task if the disk runs low. */
  #writingSince = Date.now();

  constructor(host: TaskHost, assignment: TaskAssignment) {
    this.#host = host;
    this.#link = new Link(host.edge, assignment, host.site.disk.spool(assignment), (orders) => this.#obey(orders));
    this.#sandbox = new TaskSandbox(host.site, host.standbys, assignment, (report) => this.#link.report(report));
    const stopWatching = host.site.disk.guard.watch({
      written: () => this.#sandbox.writtenSince(this.#writingSince),
      end: () => this.#endForDisk(),
    });
    this.closed = this.#link.released
      .then(stopWatching)
      .then(() => this.shutDown())
      .then(() => this.#sandbox.close());
  }

  get waitingTurn(): TurnRun | undefined {
    return this.#turns.values().find(({ waitingSince }) => waitingSince !== undefined);
  }

  offerBack(): void {
    this.#link.offerBack(true);
  }

  drop(): void {
    this.#link.release();
  }

  async shutDown(): Promise<void> {
    this.#isEnding = true;
    clearTimeout(this.#idleTimer);
    for (const turn of this.#turns.values()) turn.interrupt(runnerLost);
    await this.#work;
    await this.#link.drained();
  }

  async #endForDisk(): Promise<void> {
    for (const turn of this.#turns.values()) turn.interrupt(diskFull);
    await this.#sandbox.endProcesses();
    this.#writingSince = Date.now();
  }

  #obey({ turn: order, endTerminals }: Orders): void {
    if (this.#isEnding) return;
    this.#newestTurn ??= this.#pickUp(order?.number);
    if (order && order.number > this.#newestTurn) {
      this.#newestTurn = order.number;
      this.#enqueue(order.number, (turn) => turn.run(order));
    }
    for (const [number, turn] of this.#turns) if (number !== order?.number || order.stop) turn.interrupt(stopped);
    if (order) this.#turns.get(order.number)?.obey(order);
    for (const terminal of endTerminals) this.#sandbox.endTerminal(terminal);
    this.#restIfIdle();
  }

  /** Settles the turn that the record left off at, and gives its number. Codex deduplicates nothing, so this must. */
  #pickUp(ordered: number | undefined): number {
    const { turn } = this.#sandbox.record.content;
    if (!turn) return 0;
    // Whatever ran in the background ended with the process that held the task before.
    if (this.#link.hasHistory) this.#link.report({ type: "activity", activity: { terminals: [] } });
    if (!turn.result) this.#enqueue(turn.number, (run) => run.recover());
    else if (turn.number === ordered) this.#link.report({ type: "turnEnded", turn: turn.number, result: turn.result });
    return turn.number;
  }

  #enqueue(number: number, act: (turn: TurnRun) => Promise<void>): void {
    const turn = new TurnRun(this.#sandbox, this.#link, number, this.#host.onChange);
    this.#turns.set(number, turn);
    this.idleSince = undefined;
    clearTimeout(this.#idleTimer);
    this.#link.offerBack(false);
    this.#work = this.#work
      .then(() => act(turn))
      .catch((error) => console.error(`Runner: turn ${number} could not be recorded:`, error))
      .then(() => {
        this.#turns.delete(number);
        this.#restIfIdle();
      });
  }

  #restIfIdle(): void {
    if (this.#turns.size > 0 || this.idleSince !== undefined || this.#isEnding) return;
    this.idleSince = Date.now();
    this.#idleTimer = setTimeout(() => this.offerBack(), this.#sandbox.isAwake ? this.#host.idleMs : 0);
    this.#host.onChange();
  }
}
