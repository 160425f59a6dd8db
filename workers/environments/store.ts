import { and, eq, inArray, lte, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import { withDefaults } from "../../protocol/environment-defaults.ts";
import type { DraftChange, EnvironmentSpec } from "../../protocol/environment-spec.ts";
import type { Environment } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { jsonBytes, limits } from "../../protocol/limits.ts";
import { unknownEnvironment } from "../auth/refusals.ts";
import { type Bindings, database } from "../bindings.ts";
import { CANDIDATES, describeBuild, describeListed, listedColumns } from "../builds/store.ts";
import { type BuildRow, builds } from "../builds/tables.ts";
import { byPool, servesTeam } from "../fleet/pools.ts";
import { runners } from "../fleet/tables.ts";

import { type EnvironmentRow, environments } from "./tables.ts";

export function named(team: string, name: string): SQL | undefined {
  return and(eq(environments.team, team), eq(environments.name, name));
}

export async function findEnvironment(env: Bindings, team: string, name: string): Promise<EnvironmentRow> {
  const row = await database(env).select().from(environments).where(named(team, name)).get();
  if (!row) throw unknownEnvironment(name);
  return row;
}

export const draftTooLarge = (): SlipwayError =>
  new SlipwayError(
    "too_large",
    `An environment's draft can be ${limits.environmentBytes.toLocaleString("en")} bytes in all.`,
    "Shorten its scripts, or save large variables as values of the environment.",
  );

export function requireSmall(draft: DraftChange): void {
  if (jsonBytes(draft) > limits.environmentBytes) throw draftTooLarge();
}

const bytesOf = (json: SQLWrapper): SQL => sql`length(cast(${json} as blob))`;

/** For an update of an environment's row: its draft after a change, and the condition that it is not too large then. */
export function draftAfter(change: DraftChange): { draft: SQL; fits: SQL } {
  const parts = Object.entries(change).map(([part, value]) => sql`, ${`$.${part}`}, json(${JSON.stringify(value)})`);
  const draft = sql`json_set(${environments.draft}${sql.join(parts)})`;
  // One that is past the limit already, as allowing a host can make it, may still shrink.
  return { draft, fits: lte(bytesOf(draft), sql`max(${limits.environmentBytes}, ${bytesOf(environments.draft)})`) };
}

/** One statement, so that two people who change different parts at once both keep their change. */
export async function changeDraft(env: Bindings, team: string, name: string, change: DraftChange): Promise<void> {
  requireSmall(change);
  const { draft, fits } = draftAfter(change);
  const stillListed = sql`(select json_group_array(value) from json_each(${environments.grantedHosts})
    where value in (select value from json_each(${JSON.stringify(change.allowedHosts)})))`;
  const grants = change.allowedHosts && { grantedHosts: stillListed };
  const changed = await database(env)
    .update(environments)
    .set({ draft, ...grants })
    .where(and(named(team, name), fits))
    .returning({ id: environments.id });
  if (changed.length > 0) return;
  await findEnvironment(env, team, name);
  throw draftTooLarge();
}

/** Adds a host to the draft, and opens it for the versions that there are. */
export async function grantHost(env: Bindings, { team, name, draft }: EnvironmentRow, host: string): Promise<void> {
  if (!draft.allowedHosts.includes(host) && draft.allowedHosts.length >= limits.allowedHosts)
    throw new SlipwayError(
      "too_large",
      `An environment can allow ${limits.allowedHosts} hosts.`,
      "Remove some, or use a wildcard.",
    );
  const adding = (column: SQLWrapper, list: string): SQL =>
    sql`iif(${host} in (select value from json_each(${column}, ${list})), ${column}, json_insert(${column}, ${`${list}[#]`}, ${host}))`;
  await database(env)
    .update(environments)
    .set({ draft: adding(environments.draft, "$.allowedHosts"), grantedHosts: adding(environments.grantedHosts, "$") })
    .where(named(team, name));
}

export const isPublished = and(eq(builds.team, environments.team), eq(builds.id, environments.publishedBuild));

export async function publishedBuild(
  env: Bindings,
  team: string,
  name: string,
): Promise<BuildRow & { runner: string }> {
  const found = await database(env)
    .select({ build: builds })
    .from(environments)
    .leftJoin(builds, isPublished)
    .where(named(team, name))
    .get();
  if (!found) throw unknownEnvironment(name);
  if (!found.build?.runner) {
    throw new SlipwayError(
      "not_published",
      `The environment "${name}" has no published build.`,
      "Build it, then publish it.",
    );
  }
  return { ...found.build, runner: found.build.runner };
}

export async function publishedNumber(env: Bindings, team: string, name: string): Promise<number | undefined> {
  const found = await database(env)
    .select({ number: builds.number })
    .from(environments)
    .innerJoin(builds, isPublished)
    .where(named(team, name))
    .get();
  return found?.number;
}

export async function describeEnvironments(env: Bindings, team: string, name?: string): Promise<Environment[]> {
  const db = database(env);
  const where = name === undefined ? eq(environments.team, team) : named(team, name);
  const other = alias(builds, "other");
  const newestNumber = db
    .select({ number: sql`max(${other.number})` })
    .from(other)
    .where(and(eq(other.team, team), eq(other.environment, environments.id), inArray(other.source, CANDIDATES)));
  const isNewest = and(eq(builds.team, team), eq(builds.environment, environments.id), eq(builds.number, newestNumber));
  const buildsWhere = <Part>(condition: SQL | undefined, part: SQL<Part>) =>
    db.select({ build: listedColumns, part }).from(environments).innerJoin(builds, condition).where(where);
  // A spec can be a megabyte, so it is read only where it is not the draft word for word.
  const otherSpec: SQL<EnvironmentSpec | null> = sql`nullif(${builds.spec}, ${environments.draft})`.mapWith(
    builds.spec,
  );
  const [rows, newestRows, publishedRows, runnerRows] = await Promise.all([
    db.select().from(environments).where(where).orderBy(environments.name),
    buildsWhere(isNewest, otherSpec),
    buildsWhere(isPublished, sql`${builds.spec} ->> '$.scriptedModel'`.mapWith(Boolean)),
    db.select().from(runners).where(servesTeam(team)),
  ]);
  const standbys = (await Promise.all(byPool(env, runnerRows).map(async ([pool]) => pool.standbys()))).flat();

  return Promise.all(
    rows.map(async (row) => {
      const isOwn = ({ build }: { build: { environment: string } }): boolean => build.environment === row.id;
      const newest = newestRows.find(isOwn);
      const published = publishedRows.find(isOwn);
      const standby = standbys.find(({ build }) => build === row.publishedBuild);
      const runner = runnerRows.find(({ id }) => id === standby?.runner);
      return {
        id: row.id,
        name: row.name,
        members: row.members,
        draft: row.draft,
        draftBuilt:
          newest !== undefined &&
          JSON.stringify(withDefaults(newest.part ?? row.draft)) === JSON.stringify(withDefaults(row.draft)),
        nextRebuildAt: row.nextRebuildAt,
        waitsForCases: row.casesRunAs !== null,
        grantedHosts: row.grantedHosts,
        newestBuild: newest ? await describeListed(env, newest.build, row.name) : null,
        published: published
          ? {
              ...describeBuild(published.build, row.name),
              scriptedModel: published.part,
              models: published.build.models,
            }
          : null,
        standby: standby && runner ? { ...standby, runner: runner.name } : null,
        createdAt: row.createdAt,
      };
    }),
  );
}

export async function describeEnvironment(env: Bindings, team: string, name: string): Promise<Environment> {
  const [environment] = await describeEnvironments(env, team, name);
  if (!environment) throw unknownEnvironment(name);
  return environment;
}
