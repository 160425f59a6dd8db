import { and, eq, isNull } from "drizzle-orm";
import type { Connection } from "partyserver";
import type { PoolMessage } from "../../protocol/fleet.ts";
import type { Runner } from "../../protocol/runners.ts";
import { RUNNER_PING_MS, silenceMs } from "../objects/peers.ts";
import type { ObjectDatabase } from "../objects/stored-object.ts";
import { roster } from "./object-tables.ts";
import type { Place } from "./placement.ts";

/** After the edge itself has been away, runners need this long to come back. */
const RECONNECT_MS = 5000;

export type RunnerConnection = Connection<{ id: string; connectedAt: number; isGreeted: boolean }>;
export type RosterRow = typeof roster.$inferSelect;
export type RunnerState = Omit<Runner, "name" | "pool" | "lent" | "createdAt">;

/** A pool's runners and their control sockets. */
export class Roster {
  readonly #ctx: DurableObjectState;
  readonly #db: ObjectDatabase;
  readonly #connections: () => Iterable<RunnerConnection>;
  readonly #patienceMs: number;

  constructor(
    ctx: DurableObjectState,
    db: ObjectDatabase,
    connections: () => Iterable<RunnerConnection>,
    patienceMs: number,
  ) {
    this.#ctx = ctx;
    this.#db = db;
    this.#connections = connections;
    this.#patienceMs = patienceMs;
  }

  add(runner: typeof roster.$inferInsert): void {
    this.#db.insert(roster).values(runner).onConflictDoNothing().run();
  }

  get(id: string): RosterRow | undefined {
    return this.#db.select().from(roster).where(eq(roster.id, id)).get();
  }

  all(): RosterRow[] {
    return this.#db.select().from(roster).all();
  }

  update(id: string, change: Partial<RosterRow>): void {
    this.#db
      .update(roster)
      .set({ id, ...change })
      .where(eq(roster.id, id))
      .run();
  }

  remove(id: string): void {
    this.#db.delete(roster).where(eq(roster.id, id)).run();
    this.connectionOf(id)?.close(4000, "Revoked");
  }

  connectionOf(id: string): RunnerConnection | undefined {
    return [...this.#connections()].find(({ state }) => state?.id === id);
  }

  tell(id: string, message: PoolMessage): void {
    this.connectionOf(id)?.send(JSON.stringify(message));
  }

  /** Runners that have said hello, and still answer. */
  present(): Map<string, RunnerConnection> {
    const answering = [...this.#connections()].filter(
      (connection) => silenceMs(this.#ctx, connection) < RUNNER_PING_MS,
    );
    return new Map(answering.flatMap((each) => (each.state?.isGreeted ? [[each.state.id, each]] : [])));
  }

  /** Notes since when each runner has been missing, and closes sockets that have gone silent. */
  callRoll(): void {
    const present = this.present();
    for (const { id } of this.all().filter((row) => !present.has(row.id))) {
      const connection = this.connectionOf(id);
      const silence = connection ? silenceMs(this.#ctx, connection) : 0;
      if (silence >= RUNNER_PING_MS) connection?.close(4000, "Silent");
      const isUnnoticed = and(eq(roster.id, id), isNull(roster.absentSince));
      this.#db
        .update(roster)
        .set({ absentSince: Date.now() - silence })
        .where(isUnnoticed)
        .run();
    }
  }

  places(): Place[] {
    const now = Date.now();
    const present = this.present();
    const isReachable = present.values().some(({ state }) => now - (state?.connectedAt ?? now) >= RECONNECT_MS);
    return this.all().flatMap(({ id, labels, profile, problem, capacity, snapshots, ...row }): Place[] => {
      if (!profile) return [];
      const isLost = isReachable && now - (row.absentSince ?? now) >= this.#patienceMs;
      const whenPresent = row.drainBy !== null || row.isStopping ? "closing" : "open";
      const presence = present.has(id) && !problem ? whenPresent : isLost ? "lost" : "away";
      const standbys = row.standbys.filter(({ status }) => status !== "failed").map(({ build }) => build);
      return [{ id, labels, profile, presence, capacity, standbys, snapshots }];
    });
  }

  describe(held: (runner: string) => number): RunnerState[] {
    const present = this.present();
    return this.all().map(({ id, labels, problem, drainBy, version, profile, capacity, isStopping, absentSince }) => {
      const connected = present.has(id);
      const closing = held(id) > 0 ? "draining" : "drained";
      const working = drainBy !== null || isStopping ? closing : "ready";
      return {
        id,
        labels,
        connected,
        status: !connected ? "offline" : problem ? "refused" : working,
        problem,
        drainBy,
        version,
        profile,
        held: held(id),
        capacity,
        lastSeenAt: connected ? Date.now() : version && absentSince ? absentSince : null,
      };
    });
  }
}
