import { eq, inArray, sql } from "drizzle-orm";
import type { Standby } from "../../protocol/environments.ts";
import type { BuildOrder, Served } from "../../protocol/fleet.ts";
import type { ObjectDatabase } from "../objects/stored-object.ts";
import { needsOfBuild } from "./needs.ts";
import { served } from "./object-tables.ts";
import { fitting } from "./placement.ts";
import type { Roster } from "./roster.ts";

/** Which runners keep a standby of which published environment: those that have been given work in it. */
export class Serving {
  readonly #db: ObjectDatabase;
  readonly #roster: Roster;

  constructor(db: ObjectDatabase, roster: Roster) {
    this.#db = db;
    this.#roster = roster;
  }

  /** The best runner for the build starts on it, and so do all that serve an older one. */
  publish(environment: Served): void {
    const { build } = environment;
    this.#store(environment);
    const able = fitting(this.#roster.places(), needsOfBuild(build));
    const wanted = typeof able === "string" ? [] : able.map(({ id }) => id);
    for (const { id, standbys } of this.#roster.all()) {
      const serves = standbys.some((standby) => standby.environment === build.environment);
      if (id === wanted[0] || (serves && wanted.includes(id)))
        this.#roster.tell(id, { type: "serve", served: environment });
    }
  }

  /** A new task names the published build too, which a pool has not heard of if the team has only just come to it. */
  noteUse(build: BuildOrder, published: Served | undefined): void {
    const known = this.#find(build.environment);
    if (published && known?.build.id !== build.id && published.usedAt > (known?.usedAt ?? 0)) this.#store(published);
    else this.#db.update(served).set({ usedAt: Date.now() }).where(eq(served.environment, build.environment)).run();
  }

  /** A runner that has a task of a published build keeps a standby for the next. */
  follow(runner: string, build: BuildOrder): void {
    if (this.#roster.get(runner)?.standbys.some((standby) => standby.build === build.id)) return;
    const known = this.#find(build.environment);
    if (known?.build.id === build.id) this.#roster.tell(runner, { type: "serve", served: known });
  }

  forget(team: string): void {
    this.#db.delete(served).where(sql`${served.build} ->> '$.team' = ${team}`).run();
  }

  refit(team: string): void {
    for (const { id, standbys } of this.#roster.all())
      if (this.teamsOf(standbys).includes(team)) this.#roster.tell(id, { type: "refit", team });
  }

  drop(builds: string[]): void {
    const isDropped = sql`${served.build} ->> '$.id' in (select value from json_each(${JSON.stringify(builds)}))`;
    this.#db.delete(served).where(isDropped).run();
    for (const { id } of this.#roster.all()) this.#roster.tell(id, { type: "drop", builds });
  }

  brief(runner: string): void {
    const snapshots = this.#roster.get(runner)?.snapshots ?? [];
    for (const { environment: _, ...known } of this.#db.select().from(served).all()) {
      if (snapshots.includes(known.build.id)) this.#roster.tell(runner, { type: "serve", served: known });
    }
  }

  /** Ready ones first. */
  standbys(): (Standby & { runner: string })[] {
    const present = this.#roster.present();
    return this.#roster
      .all()
      .flatMap(({ id, standbys }) => (present.has(id) ? standbys.map((standby) => ({ ...standby, runner: id })) : []))
      .sort((a, b) => Number(b.status === "ready") - Number(a.status === "ready"));
  }

  teamsOf(standbys: Standby[]): string[] {
    // A statement takes 100 parameters.
    const environments = [...new Set(standbys.map(({ environment }) => environment))].slice(0, 100);
    const rows = this.#db.select().from(served).where(inArray(served.environment, environments)).all();
    return rows.map(({ build }) => build.team);
  }

  #find(environment: string): Served | undefined {
    const { build, model, usedAt } = served;
    return this.#db.select({ build, model, usedAt }).from(served).where(eq(served.environment, environment)).get();
  }

  #store(environment: Served): void {
    const row = { environment: environment.build.environment, ...environment };
    this.#db.insert(served).values(row).onConflictDoUpdate({ target: served.environment, set: row }).run();
  }
}
