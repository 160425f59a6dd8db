import type { Connection, ConnectionContext, WSMessage } from "partyserver";
import migrations from "../../drizzle/work/migrations.js";
import { problemOf } from "../../protocol/errors.ts";
import { type JournalEvent, type JournalMessage, ViewerMessage } from "../../protocol/journal.ts";
import { limits } from "../../protocol/limits.ts";
import { LinkFrame, type LinkMessage, type Orders, type Report } from "../../protocol/link.ts";
import type { Bindings } from "../bindings.ts";
import { Agenda } from "../objects/agenda.ts";
import { parseName, poolObject } from "../objects/names.ts";
import { peerOf, silenceMs } from "../objects/peers.ts";
import { StoredObject } from "../objects/stored-object.ts";
import { type ViewerConnection, Viewers } from "../objects/viewers.ts";
import { Journal } from "./journal.ts";
import { type Lease, leaseFor, NO_LEASE } from "./lease.ts";
import type { Decision, Facts, Machine, WorkEvent } from "./machine.ts";
import { StoredRecord } from "./records.ts";

const SAVE_MS = 1000;
const WATCH_MS = 15_000;
/** Runners ping every 10 s. */
const RUNNER_PING_MS = 30_000;

type RunnerConnection = Connection<{ connectedAt: number; runner: string }>;

/**
 * The shell around a machine: the single writer of a task or build. A decision, its entries, the lease and the
 * outbox commit together; viewers, the runner and other objects hear of it afterwards.
 */
export abstract class WorkObject<State, Command, Head> extends StoredObject {
  protected readonly journal = new Journal(this.db);
  readonly #machine: Machine<State, Command, Head>;
  readonly #state = new StoredRecord<State>(this.db, "state");
  readonly #lease = new StoredRecord<Lease>(this.db, "lease");
  readonly #tombstone = new StoredRecord<true>(this.db, "erased");
  readonly #viewers = new Viewers<JournalMessage<Head>>(this.ctx, () => this.getConnections("viewer"));
  readonly #agenda = new Agenda(this.ctx.storage, this.db, {
    lease: () => this.#syncLease(),
    publish: () => this.publish(this.state),
    watch: () => this.#watchRunner(),
    deadline: () => this.commit(() => this.decide({ type: "deadline" })),
  });
  #events: JournalEvent<Head>[] = [];
  /** The newest frame applied, of which appended text may still be unsaved. */
  #received = 0;
  #saveTimer: ReturnType<typeof setTimeout> | undefined;
  #ordersSent = Promise.resolve();
  #lastOrders = "";

  constructor(ctx: DurableObjectState, env: Bindings, machine: Machine<State, Command, Head>) {
    super(ctx, env, migrations);
    this.#machine = machine;
  }

  /** Copies the state to the indexes that are derived from it. */
  protected abstract publish(state: State): Promise<void>;

  protected abstract orders(): Promise<Orders>;

  protected get exists(): boolean {
    return this.#state.get() !== undefined;
  }

  protected get isErased(): boolean {
    return this.#tombstone.get() === true;
  }

  protected get facts(): Facts {
    return {
      now: Date.now(),
      entry: (id) => this.journal.find(id),
      unfinishedSince: (id) => this.journal.unfinished(this.journal.find(id)?.position ?? 1),
    };
  }

  protected get state(): State {
    const state = this.#state.get();
    if (!state) throw new Error(`${this.name} has not been created.`);
    return state;
  }

  protected get team(): string {
    return parseName(this.name).team;
  }

  get #currentLease(): Lease {
    return this.#lease.get() ?? NO_LEASE;
  }

  get #runner(): RunnerConnection | undefined {
    const [connection]: Iterable<RunnerConnection> = this.getConnections("runner");
    return connection;
  }

  /** Runs `change` as one transaction, then tells everyone. */
  protected commit<Result>(change: () => Result): Result {
    const before = this.#state.get();
    const result = this.ctx.storage.transactionSync(change);
    this.#broadcast();
    if (this.#state.get() !== before) this.#sendOrders();
    void this.#agenda.run();
    return result;
  }

  /** Resolves when the outbox has had one try. */
  protected flush(): Promise<void> {
    return this.#agenda.run();
  }

  protected decide(input: Command | WorkEvent): void {
    if (!this.isErased) this.apply(this.#machine.decide(this.state, input, this.facts));
  }

  protected apply({ state, entries = [] }: Decision<State>): void {
    for (const entry of entries) this.#events.push({ type: "put", entry: this.journal.put(entry) });
    const before = this.#state.get();
    if (state === before) return;
    this.#state.set(state);
    this.#events.push({ type: "head", head: this.#machine.head(state) });
    const published = (which: State | undefined): string => JSON.stringify(which && this.#machine.published(which));
    if (published(state) !== published(before)) this.#agenda.schedule("publish");

    const phase = this.#machine.phase(state);
    const deadline = this.#machine.deadline(state);
    this.#setLease(leaseFor(this.#currentLease, phase));
    if (deadline !== null) this.#agenda.schedule("deadline", deadline - Date.now());
    if (before && this.#machine.phase(before) === phase) return;
    if (phase === "active") this.#agenda.schedule("watch", WATCH_MS);
    if (phase !== "waiting") return;
    const runner = this.#runner?.state?.runner;
    if (runner) this.decide({ type: "runnerJoined", runner });
    else if (this.#currentLease.status === "held")
      this.decide({ type: "waiting", reason: "Its runner is not connected." });
  }

  /** Ends every socket and keeps nothing but a mark, which stops a retried request from creating the work again. */
  protected async erase(): Promise<void> {
    for (const runner of this.getConnections("runner")) dismiss(runner);
    for (const viewer of this.getConnections("viewer")) viewer.close(1000, "Deleted");
    await this.wipe();
    this.#tombstone.set(true);
  }

  /** A page of entries, as JSON: Codex's items are too loosely typed to cross an RPC boundary as objects. */
  page(before: number | undefined): string {
    return JSON.stringify(this.journal.page(before));
  }

  entriesAfter(position: number, turn: number): string {
    return JSON.stringify(this.journal.after(position, turn));
  }

  entry(position: number): string {
    return JSON.stringify(this.journal.at(position) ?? null);
  }

  /** The pool says why this lease cannot be granted yet. */
  waiting(epoch: number, reason: string): void {
    if (epoch === this.#currentLease.epoch) this.commit(() => this.decide({ type: "waiting", reason }));
  }

  override getConnectionTags(_connection: Connection, context: ConnectionContext): string[] {
    const peer = peerOf(context);
    const { epoch, status } = this.#currentLease;
    return peer.role === "runner" && (peer.epoch !== epoch || status === "none") ? [] : [peer.role];
  }

  override onConnect(connection: ViewerConnection & RunnerConnection, context: ConnectionContext): void {
    const peer = peerOf(context);
    if (peer.role === "viewer") {
      this.#viewers.join(connection, {
        type: "snapshot",
        head: this.#machine.head(this.state),
        entries: this.journal.page(),
      });
    } else if (connection.tags.includes("runner")) {
      this.#admitRunner(connection, peer.runner);
    } else {
      dismiss(connection);
    }
  }

  override onMessage(connection: ViewerConnection, data: WSMessage): void {
    const json: unknown = JSON.parse(String(data));
    if (connection.tags.includes("viewer")) {
      const message = ViewerMessage.parse(json);
      if (message.type === "ack") this.#viewers.acknowledge(connection, message.at);
      else this.#viewers.send(connection, { type: "older", entries: this.journal.page(message.before) });
    } else if (connection.id === this.#runner?.id) {
      const frame = LinkFrame.parse(json);
      if (frame.type === "reports") this.#receive(frame.number, frame.reports);
      else if (this.#machine.phase(this.state) === "rest") this.#release(connection);
    }
  }

  override onAlarm(): Promise<void> {
    return this.#agenda.onAlarm();
  }

  #admitRunner(connection: RunnerConnection, runner: string): void {
    for (const other of this.getConnections("runner")) if (other.id !== connection.id) other.close(4000, "Replaced");
    connection.setState({ connectedAt: Date.now(), runner });
    const before = this.state;
    this.commit(() => {
      this.#save();
      this.#lease.set({ ...this.#currentLease, status: "held", missingSince: null });
      this.decide({ type: "runnerJoined", runner });
    });
    if (this.state === before) this.#sendOrders();
  }

  #receive(number: number, reports: Report[]): void {
    if (number <= Math.max(this.#received, this.#currentLease.stored)) {
      this.#saveSoon();
      return;
    }
    this.#received = number;
    const applyAll = (): void => {
      for (const report of reports) this.#applyReport(report);
    };
    if (reports.every((report) => report.type === "append")) {
      applyAll();
      this.#broadcast();
      this.#saveSoon();
      return;
    }
    this.commit(() => {
      applyAll();
      this.#lease.set({ ...this.#currentLease, stored: number });
      this.#save();
    });
  }

  #applyReport(report: Report): void {
    if (report.type === "append") {
      this.journal.append(report);
      this.#events.push(report);
    } else if (report.type === "put") {
      this.#events.push({ type: "put", entry: this.journal.put(report.entry) });
    } else {
      this.decide(report);
    }
  }

  #saveSoon(): void {
    this.#saveTimer ??= setTimeout(() => {
      this.#saveTimer = undefined;
      this.#save();
    }, SAVE_MS);
  }

  /** The output gate holds the acknowledgement until the writes before it are durable. */
  #save(): void {
    this.journal.save();
    tell(this.#runner, { type: "stored", through: Math.max(this.#received, this.#currentLease.stored) });
  }

  #broadcast(): void {
    if (this.#events.length > 0) this.#viewers.broadcast({ type: "events", events: this.#events });
    this.#events = [];
  }

  #sendOrders(): void {
    if (!this.#runner) return;
    this.#ordersSent = this.#ordersSent
      .then(async () => {
        const message: LinkMessage = { type: "orders", orders: await this.orders() };
        const json = JSON.stringify([this.#runner?.id, message]);
        if (json !== this.#lastOrders) tell(this.#runner, message);
        this.#lastOrders = json;
      })
      .catch((error) => this.commit(() => this.decide({ type: "refused", problem: problemOf(error) })));
  }

  #setLease(lease: Lease): void {
    const before = this.#currentLease;
    if (lease === before) return;
    this.#lease.set(lease);
    if (lease.epoch !== before.epoch) this.#received = 0;
    if (lease.status !== before.status) this.#agenda.schedule("lease");
  }

  #release(connection: Connection): void {
    dismiss(connection);
    this.commit(() => {
      this.#setLease({ ...this.#currentLease, status: "none" });
      this.decide({ type: "released" });
    });
  }

  async #syncLease(): Promise<void> {
    if (this.isErased) return;
    const { epoch, status } = this.#currentLease;
    const { work, runner } = this.#machine.work(this.state);
    const assignment = { ...work, id: parseName(this.name).id, epoch };
    const pool = poolObject(this.env, this.team);
    if (status === "none") return pool.release(assignment);
    const problem = await pool.request(assignment, runner);
    if (problem) this.commit(() => this.decide({ type: "refused", problem }));
  }

  #watchRunner(): void {
    if (this.#machine.phase(this.state) !== "active") return;
    const runner = this.#runner;
    const isPresent = runner !== undefined && silenceMs(this.ctx, runner) < RUNNER_PING_MS;
    const missingSince = isPresent ? null : (this.#currentLease.missingSince ?? Date.now());
    this.commit(() => {
      if (missingSince !== this.#currentLease.missingSince) this.#lease.set({ ...this.#currentLease, missingSince });
      if (missingSince !== null && Date.now() - missingSince >= limits.runnerSilenceMs)
        this.decide({ type: "runnerLost" });
      else this.#agenda.schedule("watch", WATCH_MS);
    });
  }
}

function tell(runner: Pick<WebSocket, "send"> | undefined, message: LinkMessage): void {
  runner?.send(JSON.stringify(message));
}

/** Tells a runner that it does not hold this work, or no longer. */
export function dismiss(runner: Pick<WebSocket, "send" | "close">): void {
  tell(runner, { type: "released" });
  runner.close(1000, "Released");
}
