import { and, eq, isNull, lte, min } from "drizzle-orm";
import { type Bindings, database } from "../bindings.ts";
import { collectBuilds, sweepSnapshots } from "../builds/collection.ts";
import { newestBuild, startBuild } from "../builds/store.ts";
import { builds } from "../builds/tables.ts";
import { idFor } from "../ids.ts";
import { nextRebuildOf } from "./publish.ts";
import { named, publishedBuild } from "./store.ts";
import { environments } from "./tables.ts";

const SWEEP_DUE = "isSweepDue";

/** What a team's environments need done from time to time. It runs in the Team object, one step at a time. */
export class Upkeep {
  readonly #env: Bindings;
  readonly #storage: SyncKvStorage;
  #sweeping: Promise<unknown> = Promise.resolve();

  constructor(env: Bindings, storage: SyncKvStorage) {
    this.#env = env;
    this.#storage = storage;
  }

  /** A build waits for this. A sweep that begins later sees the build's row, and waits in turn. */
  async afterSweep(): Promise<void> {
    await this.#sweeping;
  }

  /** Says whether anything was collected, after which there may be more. */
  async collect(team: string): Promise<boolean> {
    const count = await collectBuilds(this.#env, team);
    if (count > 0) this.#storage.put(SWEEP_DUE, true);
    if (!this.#storage.get(SWEEP_DUE)) return false;
    const sweeping = sweepSnapshots(this.#env, team);
    this.#sweeping = sweeping.catch(() => {});
    if (await sweeping) this.#storage.delete(SWEEP_DUE);
    return count > 0;
  }

  /** Starts the rebuilds that are due, and gives when the next one is. */
  async rebuild(team: string): Promise<number | null> {
    const env = this.#env;
    const db = database(env);
    const isDue = and(eq(environments.team, team), lte(environments.nextRebuildAt, Date.now()));
    for (const environment of await db.select().from(environments).where(isDue)) {
      const { id: replaces, spec } = await publishedBuild(env, team, environment.name);
      const id = await idFor([team, environment.id], String(environment.nextRebuildAt));
      const earlier = await newestBuild(env, environment, and(eq(builds.source, "rebuild"), isNull(builds.endedAt)));
      if (!earlier || earlier.endedAt !== null)
        await startBuild(env, environment, { id, source: "rebuild", spec, replaces, startedBy: null });
      await db
        .update(environments)
        .set({ nextRebuildAt: nextRebuildOf(spec) })
        .where(and(named(team, environment.name), eq(environments.publishedBuild, replaces)));
    }
    const next = await db
      .select({ at: min(environments.nextRebuildAt) })
      .from(environments)
      .where(eq(environments.team, team))
      .get();
    return next?.at ?? null;
  }
}
