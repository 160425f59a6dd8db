import { and, count, eq, isNull, lt, lte } from "drizzle-orm";
import type { Connection, ConnectionContext, WSMessage } from "partyserver";
import migrations from "../../drizzle/pool/migrations.js";
import type { Standby } from "../../protocol/environments.ts";
import type { Problem } from "../../protocol/errors.ts";
import { type Assignment, type PoolMessage, type Question, RunnerMessage, type Served } from "../../protocol/fleet.ts";
import { newId } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import type { Bindings } from "../bindings.ts";
import { Agenda } from "../objects/agenda.ts";
import { parseName, teamObject, workObject } from "../objects/names.ts";
import type { Outcome } from "../objects/outcome.ts";
import { peerOf } from "../objects/peers.ts";
import { StoredObject } from "../objects/stored-object.ts";
import { erasures, leases, served } from "./object-tables.ts";
import { type Placement, place } from "./placement.ts";

const ANSWER_MS = 30_000;

/** `capacity` is absent until the runner has said hello. */
type RunnerState = { id: string; capacity?: number };
type RunnerConnection = Connection<RunnerState>;
type LeaseName = Pick<Assignment, "kind" | "id" | "epoch">;

const workKey = ({ kind, id }: LeaseName): string => `${kind}/${id}`;

/** A pool of runners: their control sockets, who holds which work, and the waiting line. */
export class PoolObject extends StoredObject {
  readonly #agenda = new Agenda(this.ctx.storage, this.db, { tellWaiting: () => this.#tellWaiting() });
  readonly #questions = new Map<string, (answer: Outcome<string>) => void>();

  constructor(ctx: DurableObjectState, env: Bindings) {
    super(ctx, env, migrations);
  }

  /** Puts work in line, replacing an older lease of it. Gives a problem if the line is full. */
  request(assignment: Assignment, needs: string | null): Problem | undefined {
    const { epoch, build } = assignment;
    const work = workKey(assignment);
    const waiting = this.db.select({ count: count() }).from(leases).where(isNull(leases.holder)).get()?.count ?? 0;
    if (waiting >= limits.waitingLine) {
      return {
        code: "line_full",
        message: `${waiting} tasks and builds are already waiting for a runner.`,
        hint: "Try again when fewer are.",
      };
    }
    this.db
      .delete(leases)
      .where(and(eq(leases.work, work), lt(leases.epoch, epoch)))
      .run();
    this.db.insert(leases).values({ work, epoch, assignment, needs }).onConflictDoNothing().run();
    this.db.update(served).set({ usedAt: Date.now() }).where(eq(served.environment, build.environment)).run();
    this.#advance();
    return undefined;
  }

  release(lease: LeaseName): void {
    this.db
      .delete(leases)
      .where(and(eq(leases.work, workKey(lease)), lte(leases.epoch, lease.epoch)))
      .run();
    this.#advance();
  }

  /** Takes a deleted task's lease, and has its runner remove its files now or when it next connects. */
  erase(task: string, runner: string): void {
    this.db.insert(erasures).values({ task, runner }).onConflictDoNothing().run();
    this.#tell(runner, { type: "erase", task });
    this.release({ kind: "task", id: task, epoch: Number.MAX_SAFE_INTEGER });
  }

  holds(runner: string, lease: LeaseName): boolean {
    const row = this.db
      .select({ holder: leases.holder, epoch: leases.epoch })
      .from(leases)
      .where(eq(leases.work, workKey(lease)))
      .get();
    return row?.holder === runner && row.epoch === lease.epoch;
  }

  serve(runner: string, environment: Served): void {
    const row = { environment: environment.build.environment, runner, ...environment };
    this.db.insert(served).values(row).onConflictDoUpdate({ target: served.environment, set: row }).run();
    this.#tell(runner, { type: "serve", served: environment });
  }

  connectedRunners(): string[] {
    return [...this.#capacities().keys()];
  }

  standbys(): (Standby & { runner: string })[] {
    return this.connectedRunners().flatMap((runner) => {
      const standbys = this.ctx.storage.kv.get<Standby[]>(`standbys:${runner}`) ?? [];
      return standbys.map((standby) => ({ ...standby, runner }));
    });
  }

  /** The answer is JSON. */
  async ask(question: Question, wanted: string | undefined): Promise<Outcome<string>> {
    const unavailable = (message: string): Outcome<string> => ({
      ok: false,
      problem: { code: "runner_unavailable", message, hint: "Check that a runner is running, then try again." },
    });
    const runner = this.connectedRunners().find((candidate) => candidate === (wanted ?? candidate));
    if (!runner)
      return unavailable(wanted ? "The runner that has the task's files is not connected." : "No runner is connected.");
    const id = newId();
    const { promise, resolve } = Promise.withResolvers<Outcome<string>>();
    const timer = setTimeout(() => resolve(unavailable("The runner did not answer.")), ANSWER_MS);
    this.#questions.set(id, resolve);
    this.#tell(runner, { type: "question", id, question });
    return promise.finally(() => {
      clearTimeout(timer);
      this.#questions.delete(id);
    });
  }

  override onConnect(connection: RunnerConnection, context: ConnectionContext): void {
    const peer = peerOf(context);
    if (peer.role !== "runner") return;
    this.#connectionOf(peer.runner)?.close(4000, "Replaced");
    connection.setState({ id: peer.runner });
  }

  override async onMessage(connection: RunnerConnection, data: WSMessage): Promise<void> {
    const message = RunnerMessage.parse(JSON.parse(String(data)));
    const runner = connection.state?.id;
    if (!runner) return;
    switch (message.type) {
      case "hello":
        connection.setState({ id: runner, capacity: message.capacity });
        this.#brief(runner);
        return this.#announce();
      case "capacity":
        connection.setState({ id: runner, capacity: message.capacity });
        return this.#advance();
      case "erased":
        this.db
          .delete(erasures)
          .where(and(eq(erasures.task, message.task), eq(erasures.runner, runner)))
          .run();
        return;
      case "standbys":
        this.ctx.storage.kv.put(`standbys:${runner}`, message.standbys);
        return this.#announce();
      case "answer": {
        const { problem, value = null } = message;
        return this.#questions.get(message.id)?.(
          problem ? { ok: false, problem } : { ok: true, value: JSON.stringify(value) },
        );
      }
    }
  }

  override onClose(): Promise<void> {
    this.#advance();
    return this.#announce();
  }

  override onAlarm(): Promise<void> {
    return this.#agenda.onAlarm();
  }

  /** A runner that connects may have restarted, so it hears again all that it holds and serves. */
  #brief(runner: string): void {
    for (const { task } of this.db.select().from(erasures).where(eq(erasures.runner, runner)).all()) {
      this.#tell(runner, { type: "erase", task });
    }
    for (const { build, model, usedAt } of this.db.select().from(served).where(eq(served.runner, runner)).all()) {
      this.#tell(runner, { type: "serve", served: { build, model, usedAt } });
    }
    for (const { assignment } of this.db.select().from(leases).where(eq(leases.holder, runner)).all()) {
      this.#tell(runner, { type: "assign", assignment });
    }
    this.#advance();
  }

  #advance(): void {
    const { grants, waits, shortages } = this.#place();
    for (const [work, holder] of grants) {
      const { assignment } = this.db.update(leases).set({ holder }).where(eq(leases.work, work)).returning().get();
      this.#tell(holder, { type: "assign", assignment });
    }
    for (const runner of this.connectedRunners())
      this.#tell(runner, { type: "makeRoom", count: shortages.get(runner) ?? 0 });
    if (waits.size === 0) return;
    this.#agenda.schedule("tellWaiting");
    void this.#agenda.run();
  }

  #place(): Placement {
    const claims = this.db
      .select({ work: leases.work, needs: leases.needs, holder: leases.holder })
      .from(leases)
      .orderBy(leases.arrival)
      .all();
    return place(claims, this.#capacities());
  }

  async #tellWaiting(): Promise<void> {
    const { waits } = this.#place();
    const heard = this.db
      .select({ work: leases.work, told: leases.told })
      .from(leases)
      .where(isNull(leases.holder))
      .all();
    for (const { work, told } of heard) {
      const reason = waits.get(work);
      const row =
        reason && reason !== told ? this.db.select().from(leases).where(eq(leases.work, work)).get() : undefined;
      if (!reason || !row) continue;
      await workObject(this.env, parseName(this.name).team, row.assignment).waiting(row.epoch, reason);
      this.db.update(leases).set({ told: reason }).where(eq(leases.arrival, row.arrival)).run();
    }
  }

  #capacities(): Map<string, number> {
    const states = [...this.getConnections<RunnerState>()].map((connection) => connection.state);
    return new Map(states.flatMap((state) => (state?.capacity === undefined ? [] : [[state.id, state.capacity]])));
  }

  #connectionOf(runner: string): RunnerConnection | undefined {
    return [...this.getConnections<RunnerState>()].find((connection) => connection.state?.id === runner);
  }

  #tell(runner: string, message: PoolMessage): void {
    this.#connectionOf(runner)?.send(JSON.stringify(message));
  }

  #announce(): Promise<void> {
    return teamObject(this.env, parseName(this.name).team).environmentsChanged();
  }
}
