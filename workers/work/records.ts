import { eq } from "drizzle-orm";
import type { ObjectDatabase } from "../objects/stored-object.ts";
import { records } from "./object-tables.ts";

/** One stored JSON value, read once. */
export class StoredRecord<Value> {
  readonly #db: ObjectDatabase;
  readonly #key: string;
  #value: Value | undefined;

  constructor(db: ObjectDatabase, key: string) {
    this.#db = db;
    this.#key = key;
  }

  get(): Value | undefined {
    this.#value ??= this.#db.select().from(records).where(eq(records.key, this.#key)).get()?.value as Value | undefined;
    return this.#value;
  }

  set(value: Value): void {
    this.#db
      .insert(records)
      .values({ key: this.#key, value })
      .onConflictDoUpdate({ target: records.key, set: { value } })
      .run();
    this.#value = value;
  }
}
