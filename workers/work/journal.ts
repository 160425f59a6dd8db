import { and, desc, eq, gt, gte, lt, lte, type SQL, sql } from "drizzle-orm";
import type { Append, Entry, NewEntry } from "../../protocol/journal.ts";
import { jsonBytes, limits } from "../../protocol/limits.ts";
import { appendText } from "../../protocol/transcript.ts";
import type { ObjectDatabase } from "../objects/stored-object.ts";
import { entries } from "./object-tables.ts";

const MESSAGES_AT_ONCE = 25;
/** A row holds 2,000,000 bytes. */
const CONTENT_BYTES = 1_900_000;

/** Runners cut their entries. One that did not would send the same report again after each failure to store it. */
function fitted(entry: NewEntry): NewEntry {
  if (jsonBytes([entry.text, entry.body]) <= CONTENT_BYTES) return entry;
  return { ...entry, text: "An entry was too large to store.", body: { kind: "notice", level: "warning" } };
}

/** The stored entries of a task, build or chat. Appended text waits in memory until `save`; every read includes it. */
export class Journal {
  readonly #db: ObjectDatabase;
  readonly #unsaved = new Map<string, Entry>();
  #newestId: string | undefined;

  constructor(db: ObjectDatabase) {
    this.#db = db;
  }

  /** Adds an entry at the end, or replaces the one with its id in place. */
  put(given: NewEntry): Entry {
    const entry = fitted(given);
    this.#unsaved.delete(entry.id);
    this.#newestId = undefined;
    const content = { text: entry.text, body: entry.body, whole: entry.whole ?? null };
    const { position } = this.#db
      .insert(entries)
      .values({ id: entry.id, turn: entry.turn, ...content })
      .onConflictDoUpdate({ target: entries.id, set: content })
      .returning({ position: entries.position })
      .get();
    return { ...entry, position };
  }

  append(append: Append): void {
    const entry = this.find(append.id);
    if (entry) this.#unsaved.set(entry.id, { ...entry, text: appendText(entry.text, append) });
  }

  save(): void {
    for (const entry of this.#unsaved.values()) {
      const { text, body } = fitted(entry);
      this.#db.update(entries).set({ text, body }).where(eq(entries.position, entry.position)).run();
    }
    this.#unsaved.clear();
  }

  find(id: string): Entry | undefined {
    return this.#unsaved.get(id) ?? this.#newest(eq(entries.id, id))[0];
  }

  isNewest(id: string): boolean {
    this.#newestId ??= this.#newest(undefined, 1)[0]?.id;
    return id === this.#newestId;
  }

  at(position: number): Entry | undefined {
    return this.#newest(eq(entries.position, position))[0];
  }

  /** The newest entries before a position that fit a page, oldest first; at least one if there is any. */
  page(before = Number.MAX_SAFE_INTEGER): Entry[] {
    const page: Entry[] = [];
    let characters = 0;
    for (const entry of this.#newest(lt(entries.position, before), limits.pageEntries)) {
      characters += JSON.stringify(entry).length;
      if (characters > limits.pageCharacters && page.length > 0) break;
      page.push(entry);
    }
    return page.reverse();
  }

  /** Pages from `before` back to `from`, or the newest of them that fit a stretch, oldest first. */
  stretch(before: number, from = before - 1): Entry[] {
    const pages: Entry[][] = [];
    let [oldest, characters] = [before, 0];
    while (oldest > from && characters < limits.stretchCharacters) {
      const page = this.page(oldest);
      pages.unshift(page);
      oldest = page[0]?.position ?? from;
      characters += JSON.stringify(page).length;
    }
    return pages.flat();
  }

  /** The next few entries that belong to turns up to `turn`, oldest first. */
  after(position: number, turn: number): Entry[] {
    return this.#oldest(and(gt(entries.position, position), lte(entries.turn, turn)), limits.pageEntries);
  }

  /** The next few messages of people, and items of these types, oldest first. */
  messagesAfter(position: number, itemTypes: string[]): Entry[] {
    const isMessage = sql`(${entries.body} ->> '$.kind' = 'message' or ${entries.body} ->> '$.item.type' in ${itemTypes})`;
    return this.#oldest(and(gt(entries.position, position), isMessage), MESSAGES_AT_ONCE);
  }

  /** Entries whose ids start with `prefix`, oldest first. A range on the id's index finds them. */
  withPrefix(prefix: string): Entry[] {
    return this.#newest(and(gte(entries.id, prefix), lt(entries.id, `${prefix}\uffff`))).reverse();
  }

  /** Items and checks from `position` on that have not ended, oldest first. */
  unfinished(position: number): Entry[] {
    const isUnfinished = sql`(${entries.body} ->> '$.state' = 'open' or ${entries.body} ->> '$.check.status' = 'running')`;
    return this.#newest(and(gte(entries.position, position), isUnfinished)).reverse();
  }

  newestItem(type: string, lastTurn = Number.MAX_SAFE_INTEGER): Entry | undefined {
    return this.newestItems(type, 1, lastTurn)[0];
  }

  newestItems(type: string, count: number, lastTurn = Number.MAX_SAFE_INTEGER): Entry[] {
    return this.#newest(and(sql`${entries.body} ->> '$.item.type' = ${type}`, lte(entries.turn, lastTurn)), count);
  }

  /** Whether an entry of this kind follows the one with `id`. */
  hasSince(id: string, kind: Entry["body"]["kind"]): boolean {
    const since = sql`(select ${entries.position} from ${entries} where ${entries.id} = ${id})`;
    return this.#newest(and(gt(entries.position, since), sql`${entries.body} ->> '$.kind' = ${kind}`), 1).length > 0;
  }

  #oldest(condition: SQL | undefined, limit: number): Entry[] {
    return this.#entriesOf(
      this.#db.select().from(entries).where(condition).orderBy(entries.position).limit(limit).all(),
    );
  }

  #newest(condition: SQL | undefined, limit = Number.MAX_SAFE_INTEGER): Entry[] {
    return this.#entriesOf(
      this.#db.select().from(entries).where(condition).orderBy(desc(entries.position)).limit(limit).all(),
    );
  }

  #entriesOf(rows: (typeof entries.$inferSelect)[]): Entry[] {
    return rows.map((row) => this.#unsaved.get(row.id) ?? { ...row, whole: row.whole ?? undefined });
  }
}
