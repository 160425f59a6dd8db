import { and, count, eq, inArray, lt, lte, min, type SQL, sql } from "drizzle-orm";
import { limits } from "../../protocol/limits.ts";
import type { ObjectDatabase } from "../objects/stored-object.ts";
import type { Reply, Signal, Thread } from "./asks.ts";
import { type ChoreRow, chores, heard } from "./object-tables.ts";
import { isShown } from "./sources.ts";

/** An automation's calls to a forge or to Linear that are still to be made. */
export class Chores {
  readonly #db: ObjectDatabase;

  constructor(db: ObjectDatabase) {
    this.#db = db;
  }

  get count(): number {
    return this.#db.select({ total: count() }).from(chores).get()?.total ?? 0;
  }

  /** Nothing if there is none. */
  get nextDueAt(): number | undefined {
    return (
      this.#db
        .select({ at: min(chores.dueAt) })
        .from(chores)
        .where(this.#isFirstInLane)
        .get()?.at ?? undefined
    );
  }

  addSignal(lane: string, signal: Signal): void {
    this.#db.insert(chores).values({ lane, content: { signal }, dueAt: Date.now() }).run();
  }

  addReply(thread: Thread, reply: Reply, run: string | null = null): void {
    if (!isShown(thread, reply)) return;
    const lane = JSON.stringify(thread.kind === "linear" ? thread.session : thread);
    // Progress that is still unsent has been overtaken.
    const isProgress = sql`${chores.content} ->> '$.letter.reply.type' = 'progress'`;
    this.#db
      .delete(chores)
      .where(and(eq(chores.lane, lane), isProgress))
      .run();
    const letter = { id: crypto.randomUUID(), thread, reply };
    this.#db.insert(chores).values({ lane, content: { letter, run }, dueAt: Date.now() }).run();
  }

  /** The oldest that are due. The try counts from here, since the object may die under it. */
  take(most: number): ChoreRow[] {
    const isDue = and(this.#isFirstInLane, lte(chores.dueAt, Date.now()));
    const due = this.#db
      .select({ position: chores.position })
      .from(chores)
      .where(isDue)
      .orderBy(chores.position)
      .limit(most);
    return this.#db
      .update(chores)
      .set({ tries: sql`${chores.tries} + 1` })
      .where(inArray(chores.position, due))
      .returning()
      .all();
  }

  putOff({ position }: ChoreRow, dueAt: number): void {
    this.#db.update(chores).set({ dueAt }).where(eq(chores.position, position)).run();
  }

  finish({ position }: ChoreRow): void {
    this.#db.delete(chores).where(eq(chores.position, position)).run();
  }

  hasHeard(id: string): boolean {
    return this.#db.select().from(heard).where(eq(heard.id, id)).get() !== undefined;
  }

  /** Says whether it is the first time. */
  hear(id: string): boolean {
    this.#db
      .delete(heard)
      .where(lt(heard.at, Date.now() - limits.eventAgeMs))
      .run();
    return this.#db.insert(heard).values({ id, at: Date.now() }).onConflictDoNothing().returning().all().length > 0;
  }

  get #isFirstInLane(): SQL {
    return inArray(
      chores.position,
      this.#db
        .select({ first: min(chores.position) })
        .from(chores)
        .groupBy(chores.lane),
    );
  }
}
