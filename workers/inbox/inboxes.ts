import { and, count, desc, eq, isNotNull, lte, min, type SQL, sql } from "drizzle-orm";
import type { Inbox, InboxMark } from "../../protocol/inbox.ts";
import { limits } from "../../protocol/limits.ts";
import type { TaskSummary } from "../../protocol/tasks.ts";
import type { ObjectDatabase } from "../objects/stored-object.ts";
import { inbox, taskIndex } from "../teams/object-tables.ts";
import { afterChange, afterMark, type Standing, UNKNOWN } from "./marks.ts";

/** The inboxes of a team's people. Each change says whether it made a difference. */
export class Inboxes {
  readonly #db: ObjectDatabase;

  constructor(db: ObjectDatabase) {
    this.#db = db;
  }

  follow(person: string, task: TaskSummary): boolean {
    return this.#change(person, task.id, (standing) => afterChange(standing, task, Date.now()));
  }

  mark(person: string, task: TaskSummary, mark: InboxMark): boolean {
    return this.#change(person, task.id, (standing) => afterMark(standing, task, mark));
  }

  /** Gives the people in whose inboxes the task was. */
  remove(task: string): string[] {
    const removed = this.#db.delete(inbox).where(eq(inbox.task, task)).returning().all();
    return removed.flatMap(({ person, kind }) => (kind ? person : []));
  }

  unread(person: string): string[] {
    return this.#db
      .select({ task: inbox.task })
      .from(inbox)
      .where(and(eq(inbox.person, person), eq(inbox.unread, true)))
      .orderBy(desc(inbox.since))
      .limit(limits.unreadMarks)
      .all()
      .map(({ task }) => task);
  }

  items(person: string, offset = 0, limit = Number.MAX_SAFE_INTEGER): Inbox["items"] {
    // The kinds' names happen to sort by urgency.
    return this.#db
      .select({ task: taskIndex.summary, unread: inbox.unread })
      .from(inbox)
      .innerJoin(taskIndex, eq(taskIndex.id, inbox.task))
      .where(isIn(person))
      .orderBy(inbox.kind, desc(inbox.since))
      .limit(limit)
      .offset(offset)
      .all();
  }

  counts(person: string): Inbox["counts"] {
    const counts = { answer: 0, failed: 0, review: 0 };
    const rows = this.#db.select({ kind: inbox.kind, total: count() }).from(inbox).where(isIn(person));
    for (const { kind, total } of rows.groupBy(inbox.kind).all()) if (kind) counts[kind] = total;
    return counts;
  }

  nextAlertAt(): number | null {
    return (
      this.#db
        .select({ at: min(inbox.alertAt) })
        .from(inbox)
        .get()?.at ?? null
    );
  }

  /** Each alert is given out once. */
  takeDueAlerts(): { person: string; task: string }[] {
    return this.#db
      .update(inbox)
      .set({ alertAt: sql`null` })
      .where(lte(inbox.alertAt, Date.now()))
      .returning({ person: inbox.person, task: inbox.task })
      .all();
  }

  #change(person: string, task: string, change: (standing: Standing) => Standing): boolean {
    const stored = this.#db
      .select()
      .from(inbox)
      .where(and(eq(inbox.task, task), eq(inbox.person, person)))
      .get();
    const before = stored ?? UNKNOWN;
    const after = change(before);
    if (JSON.stringify(after) === JSON.stringify(before)) return false;
    this.#db
      .insert(inbox)
      .values({ ...after, task, person })
      .onConflictDoUpdate({ target: [inbox.task, inbox.person], set: after })
      .run();
    return true;
  }
}

function isIn(person: string): SQL | undefined {
  return and(eq(inbox.person, person), isNotNull(inbox.kind));
}
