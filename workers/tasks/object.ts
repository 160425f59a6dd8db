import { and, eq } from "drizzle-orm";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Entry } from "../../protocol/journal.ts";
import type { Orders } from "../../protocol/link.ts";
import { type RequestRecord, requestEntryId } from "../../protocol/requests.ts";
import { type Task, type TaskDetail, TaskSummary, type Turn } from "../../protocol/tasks.ts";
import { type Bindings, database } from "../bindings.ts";
import { modelAccess } from "../models/connections.ts";
import { poolObject, teamObject } from "../objects/names.ts";
import { attempt, type Outcome } from "../objects/outcome.ts";
import { WorkObject } from "../work/object.ts";
import { StoredRecord } from "../work/records.ts";
import { deleteBlobs } from "./blobs.ts";
import { createTask, type TaskSeed } from "./machine/create.ts";
import { taskMachine } from "./machine/decide.ts";
import { ordersFor } from "./machine/orders.ts";
import { type TaskCommand, type TaskState, TURN_END_PREFIX, turnEndId } from "./machine/state.ts";
import { tasks } from "./tables.ts";

/** An idempotency key, and a digest of the request that came with it. */
export type Receipt = { key: string; fingerprint: string };

/** `id` names what the command created, and `turn` is the turn that it started. A repeat gets the first one's. */
export type Reply = { task: Task; id: string; turn: number | null };

export class TaskObject extends WorkObject<TaskState, TaskCommand, Task> {
  #isRegistered = false;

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
    const outcome = this.#once(receipt, state.task.id, () => this.apply({ state }));
    await this.flush();
    return outcome;
  }

  async command(command: TaskCommand, receipt: Receipt | undefined): Promise<Outcome<Reply>> {
    const outcome = this.#once(receipt, command.id, () => this.decide(command));
    // The list should show these by the time that the caller looks.
    if (command.type === "change" || command.type === "delete") await this.flush();
    return outcome;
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

  protected async publish({ task, build, runner }: TaskState): Promise<void> {
    const { team, env } = this;
    const { id } = task;
    if (task.deleted) {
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
    await teamObject(env, team).indexTask(TaskSummary.parse(taskMachine.head(this.state)));
  }

  protected async orders(): Promise<Orders> {
    const isActive = taskMachine.phase(this.state) === "active";
    const model = isActive ? await modelAccess(this.env, this.team, this.state.build.spec) : undefined;
    return ordersFor(this.state, this.facts.entry, model);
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
