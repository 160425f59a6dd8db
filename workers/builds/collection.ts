import { and, eq, isNull, notExists, sql } from "drizzle-orm";
import { limits } from "../../protocol/limits.ts";
import { type Bindings, database } from "../bindings.ts";
import { buildsOnTrial } from "../cases/store.ts";
import { environments } from "../environments/tables.ts";
import { poolsServing } from "../fleet/pools.ts";
import { buildObject, snapshotPartKey } from "../objects/names.ts";
import { deleteUnder } from "../tasks/blobs.ts";
import { tasks } from "../tasks/tables.ts";
import { isBuild } from "./store.ts";
import { builds } from "./tables.ts";

const AT_ONCE = 20;

const hasNoTask = sql`not exists (select 1 from ${tasks} where ${tasks.team} = builds.team and ${tasks.build} = builds.id)`;
const siblings = sql`from ${builds} other where other.team = builds.team and other.environment = builds.environment`;

/** It failed, or is neither one of the newest versions, which the published one is, nor the newest of its kind to succeed. */
const isUnused = sql`builds.endedAt is not null and ${hasNoTask} and (
  builds.status != 'succeeded' or builds.source = 'preparation' or (
    builds.id not in (
      select other.id ${siblings} and other.publishedAt is not null order by other.publishedAt desc limit ${limits.keptVersions}
    ) and exists (select 1 ${siblings} and other.source = builds.source and other.status = 'succeeded' and other.number > builds.number)
  )
)`;

/** Gives up the snapshots that nothing uses, and the builds of deleted environments. Says how many that were. */
export async function collectBuilds(env: Bindings, team: string): Promise<number> {
  const db = database(env);
  const ofEnvironment = and(eq(environments.team, team), eq(environments.id, builds.environment));
  const isOrphan = and(
    eq(builds.team, team),
    notExists(db.select().from(environments).where(ofEnvironment)),
    hasNoTask,
  );
  const onTrial = JSON.stringify(await buildsOnTrial(env, team));
  const isNotOnTrial = sql`builds.environment || ' ' || builds.number not in (select value from json_each(${onTrial}))`;
  const [unused, orphans] = await db.batch([
    db
      .update(builds)
      .set({ collectedAt: Date.now() })
      .where(and(eq(builds.team, team), isNull(builds.collectedAt), isUnused, isNotOnTrial))
      .returning({ id: builds.id }),
    db.select({ id: builds.id }).from(builds).where(isOrphan).limit(AT_ONCE),
  ]);
  const ids = [...unused, ...orphans].map(({ id }) => id);
  if (ids.length > 0) await Promise.all((await poolsServing(env, team)).map((pool) => pool.drop(ids)));
  await Promise.all(
    orphans.map(async ({ id }) => {
      await buildObject(env, team, id).remove();
      await db.delete(builds).where(isBuild(team, id));
    }),
  );
  return ids.length;
}

/** Deletes the parts that no snapshot names. False if a build is under way, whose parts nothing names yet. */
export async function sweepSnapshots(env: Bindings, team: string): Promise<boolean> {
  const kept = await database(env)
    .select({ snapshot: builds.snapshot, endedAt: builds.endedAt })
    .from(builds)
    .where(and(eq(builds.team, team), isNull(builds.collectedAt)));
  if (kept.some(({ endedAt }) => endedAt === null)) return false;
  const needed = new Set(kept.flatMap(({ snapshot }) => snapshot?.manifest ?? []));
  for (const manifest of [...needed]) {
    // Its shape is the runners' business. Whatever looks like the name of a part is kept.
    const text = await (await env.BLOBS.get(snapshotPartKey(team, manifest)))?.text();
    for (const part of text?.match(/[0-9a-f]{64}/g) ?? []) needed.add(part);
  }
  await deleteUnder(env, snapshotPartKey(team, ""), (part) => !needed.has(part));
  return true;
}
