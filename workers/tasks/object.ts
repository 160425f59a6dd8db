import type { ConnectionContext } from "partyserver";
import type { ChannelRequest } from "../../protocol/channel-link.ts";
import type { Pull } from "../../protocol/delivery.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Entry, NewEntry } from "../../protocol/journal.ts";
import type { Funding, Orders, Report } from "../../protocol/link.ts";
import { addTraffic, type HostTraffic } from "../../protocol/network.ts";
import { type Task, TaskSummary } from "../../protocol/tasks.ts";
import type { Person } from "../../protocol/values.ts";
import type { ExploreRequest } from "../../protocol/workflows.ts";
import type { AuditNote } from "../audit/log.ts";
import { type Bindings, memoryRestMs } from "../bindings.ts";
import { readDefaults } from "../configuration/defaults.ts";
import { ship } from "../delivery/ship.ts";
import { proveProposal } from "../environments/preparation.ts";
import { Remembering, usesMemory } from "../memory/remembering.ts";
import { fund } from "../models/funding.ts";
import { observeTask } from "../monitor/work.ts";
import { ledgerObject, teamObject } from "../objects/names.ts";
import { attempt, type Outcome, outcomeOf } from "../objects/outcome.ts";
import type { Opening, Pass, Verdict } from "../objects/passes.ts";
import { peerOf } from "../objects/peers.ts";
import { isFinishedMessage } from "../search/passages.ts";
import { Announcer } from "../webhooks/announcer.ts";
import type { ChannelConnection } from "../work/channels.ts";
import type { Decision } from "../work/machine.ts";
import { Purse } from "../work/purse.ts";
import { StoredRecord } from "../work/records.ts";
import { type AnyConnection, SILENCE_CHECK_MS } from "../work/sandboxed-object.ts";
import { Accounts } from "./accounts.ts";
import { auditNoteOf, pushNoteOf } from "./audit-notes.ts";
import { eraseFiles, indexMessages, register, rowOf, sweep, type TaskRow, unregister } from "./copies.ts";
import { createTask, type TaskSeed } from "./machine/create.ts";
import { taskMachine } from "./machine/decide.ts";
import { claimOf, ordersFor, spenderOf } from "./machine/orders.ts";
import type { DeliveryEvent, TaskCommand, TaskState, TeamEvent } from "./machine/state.ts";
import { requireVisitable, taskDeleted } from "./machine/visits.ts";
import { Presence } from "./presence.ts";
import { newsOf, report } from "./progress.ts";
import { ReadableTask } from "./readable.ts";
import { type Effect, once, type Receipt } from "./receipts.ts";
import { TerminalPasses } from "./terminal-passes.ts";
import { wake } from "./waking.ts";

/** Long enough to keep indexing and bookkeeping out of the way of a turn's start. */
const LATER_MS = 500;

/** A repeated command gets the first one's effect. */
export type Reply = Effect & { task: Task };

type TaskJob =
  "search" | "presence" | "sweep" | "claim" | "accounts" | "prove" | "ship" | "report" | "announce" | "remember";

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export class TaskObject extends ReadableTask<TaskJob> {
  readonly #presence = new Presence(this.viewers);
  readonly #purse = new Purse(
    () => spenderOf(this.state),
    async (spender, rejected) => spender && fund(this.env, this.team, spender, { rejected }),
  );
  readonly #accounts = new Accounts(this.db);
  readonly #terminals = new TerminalPasses(this.db);
  readonly #traffic = new StoredRecord<HostTraffic[]>(this.db, "traffic");
  readonly #announcer = new Announcer(this.db);
  readonly #remembering: Remembering = new Remembering(this.db, {
    env: this.env,
    team: () => this.team,
    state: () => (this.exists && !this.isErased ? this.state : undefined),
    schedule: (delayMs) => this.commit(() => this.agenda.schedule("remember", delayMs)),
    ask: (request, home) => this.channels.ask(request, home),
  });
  #registered: TaskRow | undefined;

  #isSearchDue = false;

  constructor(ctx: DurableObjectState, env: Bindings) {
    super(ctx, env, taskMachine);
  }

  async create(seed: TaskSeed, receipt: Receipt | undefined): Promise<Outcome<Reply>> {
    const person = seed.shared ? null : seed.message.author.id;
    const defaults = await readDefaults(this.env, { ...seed.build, team: this.team }, person, seed.models);
    const outcome = this.#once(receipt, seed.message.id, () =>
      this.apply(createTask({ ...seed, defaults }, this.facts)),
    );
    await this.flush();
    return outcome;
  }

  /** Takes a page of the conversation that a fork starts with. It is visible once `createFork` has been called. */
  inherit(entries: string): void {
    if (!this.exists && !this.isErased)
      this.commit(() => JSON.parse(entries).map((entry: Entry) => this.journal.put(entry)));
  }

  async createFork(state: TaskState, receipt: Receipt | undefined): Promise<Outcome<Reply>> {
    const outcome = this.#once(receipt, state.task.id, () => {
      this.apply({ state });
      this.agenda.schedule("search");
    });
    await this.flush();
    return outcome;
  }

  async command(command: TaskCommand, receipt: Receipt | undefined): Promise<Outcome<Reply>> {
    const outcome = this.#once(receipt, command.id, () => {
      const before = this.state.task;
      this.decide(command);
      this.#audit(auditNoteOf(command, before, this.state.task));
    });
    // The list should show these by the time that the caller looks, and access has to follow them at once.
    if (["change", "assign", "delete", "share", "takeOver"].includes(command.type)) await this.agenda.finish("publish");
    return outcome;
  }

  /** Its project or group has been deleted. */
  leave(place: string): Promise<void> {
    this.#hear({ type: "placeDeleted", place });
    return this.flush();
  }

  admission(turn: number, reason: string | null): void {
    this.#hear({ type: "admission", turn, reason });
  }

  warn(person: Person, text: string): void {
    this.#hear({ type: "warning", person, text });
  }

  /** What its turn may use has changed, perhaps. */
  reconsider(isLimited: boolean): Promise<void> {
    this.#hear({ type: "limited", isLimited });
    return this.#fundAnew();
  }

  /** For retention, and for a team that is being deleted. */
  remove(idleBefore?: number): Promise<void> {
    this.#hear({ type: "remove", idleBefore });
    return this.agenda.finish("publish");
  }

  renew(rejected: string): Promise<Outcome<Funding | undefined>> {
    return outcomeOf(this.#purse.open(rejected));
  }

  /** Adds it to its owner's memory without waiting for it to rest. Gives whether there is anything to add. */
  remember(): Promise<boolean> {
    return this.#remembering.hurry();
  }

  /** Gives the sandbox's answer, as JSON. */
  async ask(request: ChannelRequest, pass: Pass, upload: ReadableStream | undefined): Promise<Outcome<string>> {
    const outcome = await outcomeOf(this.channels.ask(request, upload));
    if (request.ask === "startTerminal" && !this.isErased) {
      this.#terminals.add(this.state.task, request.id, pass);
      await this.watchOver(pass);
    }
    return outcome;
  }

  /** For the planner. Gives the sandbox's answer, as JSON. */
  explore(request: ExploreRequest): Promise<Outcome<string>> {
    return outcomeOf(this.channels.ask(request, undefined));
  }

  stream(request: ChannelRequest): Promise<Outcome<ReadableStream<Uint8Array>>> {
    return outcomeOf(this.channels.stream(request));
  }

  notePull(repository: string, pull: Pull, head: string): void {
    this.#hear({ type: "pullSeen", repository, pull, head });
  }

  traffic(): HostTraffic[] {
    return this.#traffic.get() ?? [];
  }

  override async review(person?: string): Promise<Verdict> {
    const verdict = await super.review(person);
    this.#presence.tell();
    return verdict;
  }

  override onConnect(connection: AnyConnection, context: ConnectionContext): void | Promise<void> {
    const connecting = super.onConnect(connection, context);
    if (peerOf(context).role !== "viewer") return connecting;
    this.#presence.arrived();
    if (this.#presence.hasCompany) this.commit(() => this.agenda.ensure("presence", SILENCE_CHECK_MS));
  }

  override onClose(connection: ChannelConnection): void {
    super.onClose(connection);
    if (connection.tags.includes("viewer")) this.#presence.tell();
  }

  protected jobs(): Record<TaskJob | "visitors", () => unknown> {
    return {
      search: () => this.#indexMessages(),
      visitors: () => this.checkVisitors(),
      presence: () => this.#checkPresence(),
      sweep: () => this.isErased || sweep(this.env, this.team, this.state, this.link.lease),
      claim: () => this.#claim(),
      accounts: () => this.#settleAccounts(),
      prove: () => this.isErased || this.#prove(),
      ship: () => this.isErased || this.#ship(),
      report: () => this.isErased || report(this.env, this.team, this.state),
      announce: () => this.#announce(),
      remember: () => this.#remembering.run(),
    };
  }

  protected get kind(): "task" {
    return "task";
  }

  protected personalTo(): string | null {
    const { shared, owner } = this.state.task;
    return shared ? null : owner.id;
  }

  protected override usesMemory(): boolean {
    return usesMemory(this.state);
  }

  protected override configuration(): number {
    return this.state.configuration ?? 0;
  }

  protected override openings(person?: string): Opening[] {
    const isAwake = this.exists && this.state.task.awake;
    return [
      ...super.openings(person),
      ...(isAwake ? this.#terminals.openings(person, () => this.link.sendOrders()) : []),
    ];
  }

  protected override meter(given: Report & { type: "used" | "traffic" }): void {
    if (given.type === "traffic") {
      this.#traffic.set(addTraffic(this.traffic(), given.hosts));
      return;
    }
    this.#accounts.addUse({
      ...given.use,
      turn: given.turn,
      environment: this.state.task.environment,
      at: Date.now(),
    });
    this.agenda.schedule("accounts");
  }

  protected override apply(decision: Decision<TaskState>): void {
    if (this.exists && !this.state.isSaved && decision.state.isSaved) this.agenda.schedule("sweep");
    if (!isSame(this.exists ? claimOf(this.state) : null, claimOf(decision.state)))
      this.agenda.schedule("claim", decision.state.isLimited ? 0 : LATER_MS);
    if (this.exists && decision.state.proposal?.turn !== this.state.proposal?.turn) this.agenda.schedule("prove");
    if (decision.state.shipment && !this.state.shipment) this.agenda.schedule("ship");
    if (this.exists && !isSame(newsOf(this.state), newsOf(decision.state))) this.agenda.schedule("report");
    if (this.exists) observeTask(this.witness, this.subject, this.state.task, decision);
    if (this.exists && this.#announcer.note(this.state, decision)) this.agenda.schedule("announce");
    super.apply(decision);
  }

  protected override put(entry: NewEntry): void {
    super.put(entry);
    if (entry.body.kind === "check" && this.state.task.origin) this.agenda.schedule("report");
    if (entry.body.kind === "item" && isFinishedMessage(entry) && this.state.watcher)
      this.agenda.ensure("report", LATER_MS);
    if (this.#isSearchDue || !isFinishedMessage(entry)) return;
    this.#isSearchDue = true;
    this.agenda.schedule("search", LATER_MS);
  }

  protected async publish(state: TaskState): Promise<void> {
    const { team, env } = this;
    if (state.task.deleted) return this.#erase(state);
    const row = rowOf(team, state.task, state.build.id);
    if (!isSame(row, this.#registered)) {
      if (!(await register(env, row))) return this.#hear({ type: "remove" });
      // Sockets and terminals were opened under the row as it was.
      await this.review();
      this.#registered = row;
    }
    await teamObject(env, team).indexTask(TaskSummary.parse(this.head()), this.state.followers, this.state.calls);
  }

  protected async orders(): Promise<Orders> {
    const { state } = this;
    const [funding, provisions] = await Promise.all([this.#purse.open(), this.provisions.open()]);
    if (this.state !== state) return this.orders();
    if (provisions.outfit.memory !== undefined && this.#remembering.isDue)
      this.commit(() => this.agenda.ensure("remember", memoryRestMs(this.env)));
    return {
      ...ordersFor(state, this.facts.entry, funding, this.link.isLeaving),
      provisions,
      closeTerminals: this.#terminals.revoked,
    };
  }

  #fundAnew(): Promise<void> {
    this.#purse.forget();
    return this.link.sendOrders();
  }

  #hear(event: TeamEvent | DeliveryEvent): void {
    if (this.exists) this.commit(() => this.decide(event));
  }

  /** The ledger reminds only the turns that it knows of, so this one looks for itself at what changed before. */
  async #claim(): Promise<void> {
    if (this.isErased) return;
    await ledgerObject(this.env, this.team).claim(this.state.task.id, claimOf(this.state));
    void this.#fundAnew();
  }

  async #settleAccounts(): Promise<void> {
    if (this.isErased) return;
    await this.#accounts.send(this.env, this.team, this.state.task.id);
    void this.#fundAnew();
    if (this.state.task.status === "idle") await report(this.env, this.team, this.state);
  }

  async #announce(): Promise<void> {
    const announcements = this.#announcer.unsent;
    // The team goes by its own copy of whether the task is shared.
    await this.agenda.finish("publish");
    if (this.isErased) return;
    await teamObject(this.env, this.team).announce(announcements, this.state.task.id);
    if (!this.isErased) this.#announcer.drop(announcements.length);
  }

  async #erase(state: TaskState): Promise<void> {
    const { team, env } = this;
    const { id } = state.task;
    this.channels.endAll(taskDeleted);
    await Promise.all([unregister(env, team, id), this.leavePools(Number.MAX_SAFE_INTEGER)]);
    await eraseFiles(env, team, state);
    this.agenda.schedule("claim");
    await Promise.all([this.agenda.finish("claim"), this.agenda.finish("accounts"), this.agenda.finish("report")]);
    return this.erase();
  }

  protected async admitVisitor(request: ChannelRequest): Promise<void> {
    requireVisitable(this.state, request);
    return wake(
      this.link,
      () => this.state,
      () => this.pool,
    );
  }

  #checkPresence(): void {
    this.#presence.tell();
    if (this.#presence.hasCompany) this.agenda.schedule("presence", SILENCE_CHECK_MS);
  }

  #audit(note: AuditNote | undefined): void {
    if (!note) return;
    this.#accounts.addNote(note);
    this.agenda.schedule("accounts");
  }

  #ship(): Promise<void> {
    return ship({
      env: this.env,
      team: this.team,
      failures: this.agenda.failuresOf("ship"),
      reportError: this.reportError,
      state: () => this.state,
      push: (request) => this.channels.ask(request, undefined),
      hear: (event) => {
        if (event.type === "pushed" && this.exists) this.#audit(pushNoteOf(this.state, event.repositories));
        this.#hear(event);
      },
    });
  }

  async #prove(): Promise<void> {
    const notice = await proveProposal(this.env, this.team, this.state);
    if (notice && !this.isErased) this.commit(() => this.put(notice));
  }

  async #indexMessages(): Promise<void> {
    this.#isSearchDue = false;
    if (this.isErased || this.state.task.deleted) return;
    if (!(await indexMessages(this.env, this.team, this.state.task.id, this.journal)))
      this.agenda.schedule("search", LATER_MS);
  }

  #once(receipt: Receipt | undefined, id: string, change: () => void): Outcome<Reply> {
    return attempt(() => {
      if (this.isErased || (this.exists && this.state.task.deleted))
        throw SlipwayError.from({ ...taskDeleted, hint: "Start a new one, with a new idempotency key." });
      const act = (): Effect => {
        const before = this.exists ? this.state.task.turn.number : 0;
        change();
        const { number } = this.state.task.turn;
        return { id, turn: number > before ? number : null };
      };
      return { ...this.commit(() => once(this.db, receipt, act)), task: this.head() };
    });
  }
}
