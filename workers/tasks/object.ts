import { and, eq } from "drizzle-orm";
import type { Connection, ConnectionContext, WSMessage } from "partyserver";
import type { ChannelRequest } from "../../protocol/channel-link.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Entry, NewEntry } from "../../protocol/journal.ts";
import type { Orders } from "../../protocol/link.ts";
import { type RequestRecord, requestEntryId } from "../../protocol/requests.ts";
import { type Task, type TaskDetail, TaskSummary, type Turn } from "../../protocol/tasks.ts";
import { type Bindings, database } from "../bindings.ts";
import { modelAccess } from "../models/connections.ts";
import { poolObject, teamObject } from "../objects/names.ts";
import { attempt, type Outcome, outcomeOf } from "../objects/outcome.ts";
import { peerOf } from "../objects/peers.ts";
import type { ViewerConnection } from "../objects/viewers.ts";
import { isFinishedMessage, passagesOf, SPOKEN_ITEMS } from "../search/passages.ts";
import type { Passage } from "../search/search-index.ts";
import { WorkObject } from "../work/object.ts";
import { StoredRecord } from "../work/records.ts";
import type { RunnerConnection } from "../work/runner-link.ts";
import { deleteBlobs } from "./blobs.ts";
import { CHANNEL_TAG, type ChannelConnection, Channels, channelTag } from "./channels.ts";
import { createTask, type TaskSeed } from "./machine/create.ts";
import { taskMachine } from "./machine/decide.ts";
import { ordersFor } from "./machine/orders.ts";
import { type PlaceDeleted, type TaskCommand, type TaskState, TURN_END_PREFIX, turnEndId } from "./machine/state.ts";
import { requireVisitable, taskDeleted } from "./machine/visits.ts";
import { tasks } from "./tables.ts";

/** Long enough to keep the indexing out of the way of a turn's start. */
const SEARCH_DELAY_MS = 500;
const SILENCE_CHECK_MS = 60_000;

/** An idempotency key, and a digest of the request that came with it. */
export type Receipt = { key: string; fingerprint: string };

/** `id` names what the command created, and `turn` is the turn that it started. A repeat gets the first one's. */
export type Reply = { task: Task; id: string; turn: number | null };

export class TaskObject extends WorkObject<TaskState, TaskCommand | PlaceDeleted, Task, "search" | "visitors"> {
  readonly #channels = new Channels(this.ctx, {
    connections: (tag) => this.getConnections(tag),
    admit: (request) => this.#admitVisitor(request),
    runner: () => this.link.runner,
  });
  #isRegistered = false;
  #isSearchDue = false;

  constructor(ctx: DurableObjectState, env: Bindings) {
    super(ctx, env, taskMachine);
  }

  async create(seed: TaskSeed, receipt: Receipt | undefined): Promise<Outcome<Reply>> {
    const outcome = this.#once(receipt, seed.message.id, () => this.apply(createTask(seed, this.facts)));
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
    const outcome = this.#once(receipt, command.id, () => this.decide(command));
    // The list should show these by the time that the caller looks.
    if (command.type === "change" || command.type === "delete") await this.flush();
    return outcome;
  }

  /** Its project or group has been deleted. */
  async leave(place: string): Promise<void> {
    this.commit(() => this.decide({ type: "placeDeleted", place }));
    await this.flush();
  }

  /** Gives the sandbox's answer, as JSON. */
  ask(request: ChannelRequest, upload: ArrayBuffer | undefined): Promise<Outcome<string>> {
    return outcomeOf(this.#channels.ask(request, upload && new Uint8Array(upload)));
  }

  stream(request: ChannelRequest): Promise<Outcome<ReadableStream<Uint8Array>>> {
    return outcomeOf(this.#channels.stream(request));
  }

  read(): TaskState {
    return this.state;
  }

  detail(): TaskDetail {
    const task = taskMachine.head(this.state);
    const ended = this.journal
      .withPrefix(TURN_END_PREFIX)
      .flatMap(({ body }) => (body.kind === "turnEnd" ? [body.turn] : []));
    return { ...task, turns: task.status === "idle" ? ended : [...ended, task.turn] };
  }

  turn(number: number): Turn | undefined {
    const { turn } = this.state.task;
    if (number === turn.number) return turn;
    const body = this.journal.find(turnEndId(number))?.body;
    return body?.kind === "turnEnd" ? body.turn : undefined;
  }

  requests(): (RequestRecord & { turn: number })[] {
    return this.journal
      .withPrefix(requestEntryId(""))
      .flatMap(({ turn, body }) =>
        body.kind === "request" ? [{ turn, request: body.request, state: body.state }] : [],
      );
  }

  override getConnectionTags(connection: Connection, context: ConnectionContext): string[] {
    const peer = peerOf(context);
    return peer.role === "channel"
      ? [CHANNEL_TAG, channelTag(peer.channel)]
      : super.getConnectionTags(connection, context);
  }

  override onConnect(
    connection: ViewerConnection & RunnerConnection & ChannelConnection,
    context: ConnectionContext,
  ): void | Promise<void> {
    const peer = peerOf(context);
    if (connection.tags.includes("runner")) this.#channels.cutAll();
    if (peer.role !== "channel") return super.onConnect(connection, context);
    this.commit(() => this.agenda.schedule("visitors", SILENCE_CHECK_MS));
    return this.#channels.join(connection, peer.channel, peer.request);
  }

  override onMessage(connection: ViewerConnection & ChannelConnection, data: WSMessage): void {
    const frame = data instanceof ArrayBuffer ? new Uint8Array(data) : String(data);
    if (connection.tags.includes(CHANNEL_TAG)) this.#channels.hearClient(connection, frame);
    else if (typeof frame === "string") super.onMessage(connection, frame);
    else if (connection.id === this.link.runner?.id) this.#channels.hearRunner(frame);
  }

  override onClose(connection: ChannelConnection): void {
    if (connection.tags.includes(CHANNEL_TAG)) this.#channels.cut(connection);
    else if (connection.tags.includes("runner") && !this.link.runner) this.#channels.cutAll();
  }

  protected jobs(): Record<"search" | "visitors", () => unknown> {
    return { search: () => this.#indexMessages(), visitors: () => this.#checkVisitors() };
  }

  protected override isVisited(): boolean {
    return this.#channels.isInUse;
  }

  protected override put(entry: NewEntry): void {
    super.put(entry);
    if (this.#isSearchDue || !isFinishedMessage(entry)) return;
    this.#isSearchDue = true;
    this.agenda.schedule("search", SEARCH_DELAY_MS);
  }

  protected async publish({ task, build, runner }: TaskState): Promise<void> {
    const { team, env } = this;
    const { id } = task;
    if (task.deleted) {
      this.#channels.endAll(taskDeleted);
      await database(env)
        .delete(tasks)
        .where(and(eq(tasks.team, team), eq(tasks.id, id)));
      await Promise.all([teamObject(env, team).forgetTask(id), poolObject(env, team).erase(id, runner)]);
      await deleteBlobs(env, team, id);
      return this.erase();
    }
    if (!this.#isRegistered) {
      await database(env)
        .insert(tasks)
        .values({ team, id, build: build.id, createdBy: task.createdBy.id, createdAt: task.createdAt })
        .onConflictDoNothing();
      this.#isRegistered = true;
    }
    await teamObject(env, team).indexTask(TaskSummary.parse(taskMachine.head(this.state)), this.state.followers);
  }

  protected async orders(): Promise<Orders> {
    const isActive = taskMachine.phase(this.state) === "active";
    const model = isActive ? await modelAccess(this.env, this.team, this.state.build.spec) : undefined;
    return ordersFor(this.state, this.facts.entry, model);
  }

  async #admitVisitor(request: ChannelRequest): Promise<void> {
    requireVisitable(this.state, request);
    if (this.link.runner) return;
    const isConnected = (await poolObject(this.env, this.team).connectedRunners()).includes(this.state.runner);
    if (this.link.runner || (isConnected && (await this.link.summon()))) return;
    throw new SlipwayError(
      "runner_unavailable",
      `The runner that has the task's files ${isConnected ? "has no room to wake it" : "is not connected"}.`,
      "Try again later. The conversation and the changes can be read meanwhile.",
    );
  }

  #checkVisitors(): void {
    this.#channels.cutSilent();
    if (this.#channels.isInUse) this.agenda.schedule("visitors", SILENCE_CHECK_MS);
  }

  /** The team's index says how far it has got, so nothing about that is stored here. */
  async #indexMessages(): Promise<void> {
    this.#isSearchDue = false;
    if (this.isErased) return;
    const { id, deleted } = this.state.task;
    let passages: Passage[] = [];
    while (!deleted) {
      const reach = await teamObject(this.env, this.team).indexPassages(id, passages);
      if (reach === undefined) return this.agenda.schedule("search", SEARCH_DELAY_MS);
      passages = passagesOf(this.journal.messagesAfter(reach, SPOKEN_ITEMS));
      if (passages.length === 0) return;
    }
  }

  #once(receipt: Receipt | undefined, id: string, change: () => void): Outcome<Reply> {
    return attempt(() => {
      if (this.isErased || (this.exists && this.state.task.deleted))
        throw new SlipwayError(
          "not_found",
          "This task has been deleted.",
          "Start a new one, with a new idempotency key.",
        );
      const record =
        receipt && new StoredRecord<Omit<Reply, "task"> & { fingerprint: string }>(this.db, `receipt:${receipt.key}`);
      const earlier = record?.get();
      if (earlier && earlier.fingerprint !== receipt?.fingerprint) {
        throw new SlipwayError(
          "idempotency_conflict",
          "This Idempotency-Key was already used for a different request.",
          "Use a new key for each new request.",
        );
      }
      const done =
        earlier ??
        this.commit(() => {
          const before = this.exists ? this.state.task.turn.number : 0;
          change();
          const { number } = this.state.task.turn;
          const effect = { id, turn: number > before ? number : null };
          if (receipt) record?.set({ ...effect, fingerprint: receipt.fingerprint });
          return effect;
        });
      return { task: taskMachine.head(this.state), id: done.id, turn: done.turn };
    });
  }
}
