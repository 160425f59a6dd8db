import { and, eq, lte, min, sql } from "drizzle-orm";
import type { Verdict } from "../objects/passes.ts";
import type { ObjectDatabase } from "../objects/stored-object.ts";
import { whereabouts } from "./object-tables.ts";

/** Rows are not removed as sockets close, but by a review that finds nothing. */
const ROUTINE_REVIEW_MS = 60 * 60_000;
const AT_ONCE = 50;

type Row = typeof whereabouts.$inferSelect;
export type Whereabout = Pick<Row, "person" | "kind" | "id">;

const revision = sql`${whereabouts.revision} + 1`;
const nextReview = (expiresAt: number | null): number =>
  Math.min(expiresAt ?? Number.MAX_SAFE_INTEGER, Date.now() + ROUTINE_REVIEW_MS);

/** The objects at which a team's people have something open. */
export class Whereabouts {
  readonly #db: ObjectDatabase;

  constructor(db: ObjectDatabase) {
    this.#db = db;
  }

  add(whereabout: Whereabout, expiresAt: number | null): void {
    const { person, kind, id } = whereabouts;
    const reviewAt = nextReview(expiresAt);
    const set = { reviewAt: sql`min(${whereabouts.reviewAt}, ${reviewAt})`, revision };
    this.#db
      .insert(whereabouts)
      .values({ ...whereabout, reviewAt })
      .onConflictDoUpdate({ target: [person, kind, id], set })
      .run();
  }

  /** Makes one person's due for a review, or everybody's. */
  doubt(person: string | undefined): void {
    const isOwn = person === undefined ? undefined : eq(whereabouts.person, person);
    this.#db.update(whereabouts).set({ reviewAt: 0, revision }).where(isOwn).run();
  }

  nextReviewAt(): number | null {
    return (
      this.#db
        .select({ at: min(whereabouts.reviewAt) })
        .from(whereabouts)
        .get()?.at ?? null
    );
  }

  /** Reviews some of those that are due. */
  async reviewDue(review: (whereabout: Whereabout) => Promise<Verdict>): Promise<void> {
    const due = this.#db.select().from(whereabouts).where(lte(whereabouts.reviewAt, Date.now())).limit(AT_ONCE).all();
    await Promise.all(due.map(async (row) => this.#note(row, await review(row))));
  }

  #note(row: Row, verdict: Verdict): void {
    const { person, kind, id } = whereabouts;
    const isUnchanged = and(
      eq(person, row.person),
      eq(kind, row.kind),
      eq(id, row.id),
      eq(whereabouts.revision, row.revision),
    );
    if (verdict === null) this.#db.delete(whereabouts).where(isUnchanged).run();
    else
      this.#db
        .update(whereabouts)
        .set({ reviewAt: nextReview(verdict) })
        .where(isUnchanged)
        .run();
  }
}
