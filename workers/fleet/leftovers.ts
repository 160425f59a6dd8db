import { and, eq, lte, sql } from "drizzle-orm";
import type { ObjectDatabase } from "../objects/stored-object.ts";
import { departures, erasures } from "./object-tables.ts";
import type { Roster } from "./roster.ts";

/** What runners have to remove from their disks. Each is told now or when it next connects, until it says that it has. */
export class Leftovers {
  readonly #db: ObjectDatabase;
  readonly #roster: Roster;

  constructor(db: ObjectDatabase, roster: Roster) {
    this.#db = db;
    this.#roster = roster;
  }

  /** What leases before an epoch left of a task. */
  erase(runner: string, task: string, before: number): void {
    const set = { before: sql`max(${erasures.before}, ${before})` };
    const target = [erasures.runner, erasures.task];
    this.#db.insert(erasures).values({ task, runner, before }).onConflictDoUpdate({ target, set }).run();
    this.#roster.tell(runner, { type: "erase", task, before });
  }

  erased(runner: string, task: string, before: number): void {
    this.#db
      .delete(erasures)
      .where(and(eq(erasures.runner, runner), eq(erasures.task, task), lte(erasures.before, before)))
      .run();
  }

  forget(team: string, builds: string[]): void {
    for (const { id: runner } of this.#roster.all()) {
      this.#db.insert(departures).values({ team, runner, builds }).onConflictDoNothing().run();
      this.#roster.tell(runner, { type: "forget", team, builds });
    }
  }

  forgotten(runner: string, team: string): void {
    this.#db
      .delete(departures)
      .where(and(eq(departures.runner, runner), eq(departures.team, team)))
      .run();
  }

  remind(runner: string): void {
    for (const { task, before } of this.#db.select().from(erasures).where(eq(erasures.runner, runner)).all())
      this.#roster.tell(runner, { type: "erase", task, before });
    for (const { team, builds } of this.#db.select().from(departures).where(eq(departures.runner, runner)).all())
      this.#roster.tell(runner, { type: "forget", team, builds });
  }

  /** The runner will not be back. */
  writeOff(runner: string): void {
    for (const table of [erasures, departures]) this.#db.delete(table).where(eq(table.runner, runner)).run();
  }
}
