import { limits } from "../../protocol/limits.ts";
import type { Orders } from "../../protocol/link.ts";
import { runnerLost, stopped } from "../../protocol/problems.ts";
import { diskFull } from "../failures.ts";
import type { Edge } from "../link/edge.ts";
import { type Held, Link } from "../link/link.ts";
import type { Site } from "../site.ts";
import type { Standbys } from "./standbys.ts";
import { type TaskAssignment, TaskSandbox } from "./task-sandbox.ts";
import { TurnRun } from "./turn.ts";
import { Visits } from "./visits.ts";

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
  readonly #visits: Visits;
  /** Turns that are running or about to, by number. */
  readonly #turns = new Map<number, TurnRun>();
  #work = Promise.resolve();
  #newestTurn: number | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  /** `unattended` is with terminals running that nobody is attached to. */
  #use: "busy" | "unattended" | "idle" = "busy";
  #isEnding = false;
  /** What was written after this counts against the task if the disk runs low. */
  #writingSince = Date.now();

  constructor(host: TaskHost, assignment: TaskAssignment) {
    this.#host = host;
    this.#link = new Link(host.edge, assignment, host.site.disk.spool(assignment), (orders) => this.#obey(orders));
    this.#sandbox = new TaskSandbox(host.site, host.standbys, assignment, (report) => this.#link.report(report));
    this.#visits = new Visits({
      sandbox: this.#sandbox,
      link: this.#link,
      betweenTurns: (step) => this.#then("people's edits", step),
      onChange: () => this.#reconsider(),
    });
    this.#link.onParcel = (parcel) => {
      if (this.#isEnding) this.#link.pass({ channel: parcel.channel, kind: "cut" });
      else this.#visits.channels.hear(parcel);
    };
    this.#link.onDisconnect = () => void this.#visits.channels.cutAll();
    const stopWatching = host.site.disk.guard.watch({
      written: async () =>
        this.#sandbox.isAwake || this.#visits.terminals.areRunning ? this.#sandbox.writtenSince(this.#writingSince) : 0,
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
    void this.#visits.edits.flush().then(() => this.#link.offerBack(this.#use === "idle"));
  }

  drop(): void {
    this.#link.release();
  }

  async shutDown(): Promise<void> {
    this.#isEnding = true;
    clearTimeout(this.#idleTimer);
    for (const turn of this.#turns.values()) turn.interrupt(runnerLost);
    await this.#visits.end();
    await this.#work;
    await this.#link.drained();
  }

  async #endForDisk(): Promise<void> {
    for (const turn of this.#turns.values()) turn.interrupt(diskFull);
    await Promise.all([this.#sandbox.endProcesses(), this.#visits.terminals.stopAll()]);
    this.#writingSince = Date.now();
  }

  #obey({ turn: order, endTerminals, isArchived }: Orders): void {
    if (this.#isEnding) return;
    this.#newestTurn ??= this.#pickUp(order?.number);
    if (order && order.number > this.#newestTurn) {
      this.#newestTurn = order.number;
      this.#enqueue(order.number, (turn) => turn.run(order));
    }
    for (const [number, turn] of this.#turns) if (number !== order?.number || order.stop) turn.interrupt(stopped);
    if (order) this.#turns.get(order.number)?.obey(order);
    for (const terminal of endTerminals) this.#sandbox.endTerminal(terminal);
    if (isArchived) void this.#visits.terminals.stopAll();
    this.#reconsider();
  }

  /** Settles the turn that the record left off at, and gives its number. Codex deduplicates nothing, so this must. */
  #pickUp(ordered: number | undefined): number {
    const { turn } = this.#sandbox.record.content;
    // Whatever was running ended with the process that held the task before.
    if (this.#link.hasHistory) this.#visits.terminals.report();
    if (!turn) return 0;
    if (this.#link.hasHistory) this.#link.report({ type: "activity", activity: { terminals: [] } });
    if (!turn.result) this.#enqueue(turn.number, (run) => run.recover());
    else if (turn.number === ordered) this.#link.report({ type: "turnEnded", turn: turn.number, result: turn.result });
    return turn.number;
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

  /** Whatever takes checkpoints goes one at a time. */
  #then(subject: string, step: () => Promise<void>): Promise<void> {
    this.#work = this.#work
      .then(step)
      .catch((error) => console.error(`Runner: ${subject} could not be recorded:`, error));
    return this.#work;
  }

  #reconsider(): void {
    const { channels, terminals, hasHadAny } = this.#visits;
    const isBusy = this.#turns.size > 0 || channels.isInUse;
    const use = isBusy ? "busy" : terminals.areRunning ? "unattended" : "idle";
    if (use === this.#use || this.#isEnding) return;
    this.#use = use;
    this.idleSince = use === "idle" ? Date.now() : undefined;
    clearTimeout(this.#idleTimer);
    this.#link.offerBack(false);
    if (use === "busy") return;
    this.#idleTimer =
      use === "unattended"
        ? setTimeout(() => void terminals.stopAll(), limits.unattendedTerminalMs)
        : setTimeout(() => this.offerBack(), this.#sandbox.isAwake || hasHadAny ? this.#host.idleMs : 0);
    this.#host.onChange();
  }
}
