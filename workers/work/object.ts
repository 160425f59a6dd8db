import type { Connection, ConnectionContext, WSMessage } from "partyserver";
import migrations from "../../drizzle/work/migrations.js";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Work } from "../../protocol/fleet.ts";
import { type JournalEvent, type JournalMessage, type NewEntry, ViewerMessage } from "../../protocol/journal.ts";
import { LinkFrame, type Orders, type Report } from "../../protocol/link.ts";
import { type Bindings, runnerPatienceMs } from "../bindings.ts";
import type { PoolObject } from "../fleet/object.ts";
import type { Wait } from "../fleet/placement.ts";
import { choosePool } from "../fleet/pools.ts";
import { Agenda } from "../objects/agenda.ts";
import { parseName, poolObject, teamObject } from "../objects/names.ts";
import {
  type Opening,
  openingOf,
  type Pass,
  personOf,
  review,
  tagsOf,
  turnAway,
  type Verdict,
} from "../objects/passes.ts";
import { peerOf } from "../objects/peers.ts";
import { StoredObject } from "../objects/stored-object.ts";
import { type ViewerConnection, Viewers } from "../objects/viewers.ts";
import { Journal } from "./journal.ts";
import { poolsOf } from "./lease.ts";
import type { Decision, Facts, Machine, WorkEvent } from "./machine.ts";
import { StoredRecord } from "./records.ts";
import { dismiss, type RunnerConnection, RunnerLink } from "./runner-link.ts";

type OwnJob = "lease" | "publish" | "watch" | "orders" | "deadline";

/**
 * The shell around a machine: the single writer of a task or build. A decision, its entries, the lease and the
 * outbox commit together; viewers, the runner and other objects hear of it afterwards.
 */
export abstract class WorkObject<State, Command, Head extends object, Job extends string = never> extends StoredObject {
  protected readonly journal = new Journal(this.db);
  readonly #machine: Machine<State, Command, Head>;
  readonly #state = new StoredRecord<State>(this.db, "state");
  readonly #tombstone = new StoredRecord<true>(this.db, "erased");
  protected readonly viewers = new Viewers<JournalMessage<Head>>(this.ctx, () => this.getConnections("viewer"));
  protected readonly agenda: Agenda<Job | OwnJob> = new Agenda<Job | OwnJob>(this.ctx.storage, this.db, {
    ...this.jobs(),
    lease: () => this.#syncLease(),
    publish: () => this.publish(this.state),
    watch: () => this.link.watch(),
    orders: () => this.link.sendOrders(),
    deadline: () => this.commit(() => this.decide({ type: "deadline" })),
  });
  protected readonly link: RunnerLink = new RunnerLink(this.ctx, this.db, {
    patienceMs: runnerPatienceMs(this.env),
    runners: () => this.getConnections("runner"),
    phase: () => this.#machine.phase(this.state),
    isVisited: () => this.isVisited(),
    orders: () => this.orders(),
    commit: (change) => this.commit(change),
    decide: (event) => this.decide(event),
    apply: (report) => this.#applyReport(report),
    broadcast: () => this.#broadcast(),
    saveText: () => this.journal.save(),
    schedule: (job, delayMs) => this.agenda.schedule(job, delayMs),
  });
  readonly #events: JournalEvent<Head>[] = [];

  constructor(ctx: DurableObjectState, env: Bindings, machine: Machine<State, Command, Head>) {
    super(ctx, env, migrations);
    this.#machine = machine;
  }

  /** Copies the state to the indexes that are derived from it. */
  protected abstract publish(state: State): Promise<void>;

  protected abstract orders(): Promise<Orders>;

  /** What this kind of work adds to the agenda. */
  protected abstract jobs(): Record<Job, () => unknown>;

  protected abstract isVisited(): boolean;

  protected head(): Head {
    return this.#machine.head(this.state);
  }

  /** What one person has open here, or everybody. */
  protected openings(person?: string): Opening[] {
    const own = [...this.getConnections("viewer")].filter((each) => person === undefined || personOf(each) === person);
    return own.flatMap((each) => openingOf(each));
  }

  /** Within a commit. Only a task has a model, and a build's traffic comes with its report. */
  protected meter(_report: Report & { type: "used" | "traffic" }): void {}

  /** Writes an entry, within a commit. */
  protected put(entry: NewEntry): void {
    this.#events.push({ type: "put", entry: this.journal.put(entry) });
  }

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

  /** The one that has its lease, or had it last. */
  protected get pool(): DurableObjectStub<PoolObject> {
    const { pool = "team", lender = this.team } = this.link.lease;
    return poolObject(this.env, lender, pool);
  }

  protected get work(): Work {
    return this.#machine.work(this.state).work;
  }

  /** Lets a later revocation find this object, and then looks for one that came just before. */
  protected async watchOver({ person, expiresAt }: Pass): Promise<void> {
    const whereabout = { person: person.id, kind: this.work.kind, id: parseName(this.name).id };
    await teamObject(this.env, this.team).locate(whereabout, expiresAt);
    await this.review(person.id);
  }

  protected holdTo(pass: Pass, connection: Connection): void {
    this.ctx.waitUntil(this.watchOver(pass).catch(() => turnAway(connection)));
  }

  /** Runs `change` as one transaction, then tells everyone. */
  protected commit<Result>(change: () => Result): Result {
    const before = this.#state.get();
    const result = this.#transact(change);
    this.#broadcast();
    if (this.#state.get() !== before) this.link.sendOrders();
    void this.agenda.run();
    return result;
  }

  /** Resolves when the outbox has had one try. */
  protected flush(): Promise<void> {
    return this.agenda.run();
  }

  protected decide(input: Command | WorkEvent): void {
    if (!this.isErased) this.apply(this.#machine.decide(this.state, input, this.facts));
  }

  protected apply({ state, entries = [] }: Decision<State>): void {
    for (const entry of entries) this.put(entry);
    const before = this.#state.get();
    if (state === before) return;
    this.#state.set(state);
    this.#events.push({
      type: "head",
      head: changedFields(before && this.#machine.head(before), this.#machine.head(state)),
    });
    const published = (which: State | undefined): string => JSON.stringify(which && this.#machine.published(which));
    if (published(state) !== published(before)) this.agenda.schedule("publish");

    const deadline = this.#machine.deadline(state);
    if (deadline !== null) this.agenda.schedule("deadline", deadline - Date.now());
    this.link.follow(this.#machine.phase(state), before && this.#machine.phase(before));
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
  waiting(epoch: number, { reason, isBrief }: Wait): void {
    if (epoch !== this.link.lease.epoch) return;
    this.commit(() => this.decide({ type: "waiting", reason }));
    if (!isBrief) this.link.refuseSummons(reason);
  }

  /** The pool has given up on this lease's runner. False if it is in contact here after all. */
  strand(epoch: number, isRevoked: boolean): boolean {
    return !this.exists || epoch !== this.link.lease.epoch || this.link.strand(isRevoked);
  }

  /** Ends what one person, or anybody, may no longer have open here. */
  async review(person?: string): Promise<Verdict> {
    if (!this.exists) return null;
    const { team, id } = parseName(this.name);
    return review(this.env, { team, [this.work.kind]: id }, this.openings(person));
  }

  reconsiderPool(): void {
    this.commit(() => this.agenda.schedule("lease"));
  }

  override getConnectionTags(_connection: Connection, context: ConnectionContext): string[] {
    const peer = peerOf(context);
    const { epoch, status } = this.link.lease;
    if (peer.role !== "runner") return [peer.role, ...tagsOf(peer.pass)];
    return peer.epoch === epoch && status !== "none" ? [peer.role] : [];
  }

  override onConnect(connection: ViewerConnection & RunnerConnection, context: ConnectionContext): void {
    const peer = peerOf(context);
    if (peer.role === "viewer") {
      this.viewers.join(connection, peer.pass.person, () => ({
        type: "snapshot",
        head: this.head(),
        entries: this.journal.page(),
      }));
      this.holdTo(peer.pass, connection);
    } else if (peer.role === "runner" && connection.tags.includes("runner")) {
      const before = this.state;
      this.link.admit(connection, peer.runner);
      if (this.state === before) this.link.sendOrders();
    } else {
      dismiss(connection);
    }
  }

  override onMessage(connection: ViewerConnection & RunnerConnection, data: WSMessage): void {
    const json: unknown = JSON.parse(String(data));
    if (connection.tags.includes("viewer")) {
      const message = ViewerMessage.parse(json);
      if (message.type === "ack") this.viewers.acknowledge(connection, message.at);
      else
        this.viewers.send(connection, { type: "older", entries: this.journal.stretch(message.before, message.from) });
    } else {
      this.link.hear(connection, LinkFrame.parse(json));
    }
  }

  override onAlarm(): Promise<void> {
    return this.agenda.onAlarm();
  }

  /** A refusal comes before any change. After another failure, memory may be ahead of storage, so the object starts afresh. */
  #transact<Result>(change: () => Result): Result {
    try {
      return this.ctx.storage.transactionSync(change);
    } catch (error) {
      if (!(error instanceof SlipwayError)) this.ctx.abort(`A transaction failed: ${error}`);
      throw error;
    }
  }

  #applyReport(report: Report): void {
    if (report.type === "append") {
      this.journal.append(report);
      this.#events.push(report);
    } else if (report.type === "put") {
      this.put(report.entry);
    } else if (report.type === "used" || report.type === "traffic") {
      this.meter(report);
    } else {
      this.decide(report);
    }
  }

  #broadcast(): void {
    const events = this.#events.splice(0);
    const [first] = events;
    if (!first) return;
    const isBare = events.length === 1 && first.type === "append" && this.journal.isNewest(first.id);
    this.viewers.broadcast(
      isBare ? { type: "append", offset: first.offset, text: first.text } : { type: "events", events },
    );
  }

  async #syncLease(): Promise<void> {
    if (this.isErased) return;
    const { team, env } = this;
    const { spec } = this.work.build;
    const wanted = this.link.lease.status === "requested" && (await choosePool(env, team, spec));
    const { epoch, status, isStranded, pool = "team", lender } = this.link.lease;
    if (status === "none") return this.leavePools(epoch);
    if (isStranded) return;
    if (wanted && (wanted.pool !== pool || wanted.lender !== lender) && status === "requested")
      return this.link.moveTo(wanted);
    const { work, published } = this.#machine.work(this.state);
    const assignment = { ...work, build: { ...work.build, team }, id: parseName(this.name).id, epoch };
    const problem = await this.pool.request(assignment, published && { ...published, build: assignment.build });
    if (problem) this.commit(() => this.decide({ type: "refused", problem }));
    if (this.link.lease.pool) await this.leavePools(epoch - 1);
  }

  /** Gives up every lease up to an epoch. */
  protected async leavePools(epoch: number): Promise<void> {
    const { team, id } = parseName(this.name);
    const lease = { team, id, epoch, kind: this.work.kind };
    await Promise.all(
      poolsOf(this.link.lease).map(({ pool, lender = team }) => poolObject(this.env, lender, pool).release(lease)),
    );
  }
}

/** A head can hold a long queue, which should not travel again with every small change beside it. */
function changedFields<Head extends object>(before: Head | undefined, after: Head): Partial<Head> {
  const changed: Partial<Head> = {};
  for (const field in after)
    if (JSON.stringify(after[field]) !== JSON.stringify(before?.[field])) changed[field] = after[field];
  return changed;
}
