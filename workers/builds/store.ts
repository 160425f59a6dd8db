import { and, desc, eq, sql } from "drizzle-orm";
import type { Build } from "../../protocol/environments.ts";
import type { BuildOrder } from "../../protocol/fleet.ts";
import { unknownBuild } from "../auth/refusals.ts";
import { type Bindings, database } from "../bindings.ts";
import { type EnvironmentRow, environments } from "../environments/tables.ts";
import { buildObject } from "../objects/names.ts";
import { type BuildRow, builds } from "./tables.ts";

export function describeBuild(
  { id, number, status, problem, base, snapshot, createdAt, endedAt }: BuildRow,
  environment: string,
): Build {
  return { id, environment, number, status, problem, base, snapshot, createdAt, endedAt };
}

export function buildOrder({ team, id, environment, spec, snapshot }: BuildRow): BuildOrder {
  return { team, id, environment, spec, snapshot: snapshot ?? undefined };
}

/** Brings an unfinished row up to date from its object. That also starts a build whose request died half-way. */
export async function current(env: Bindings, row: BuildRow, environment: string): Promise<BuildRow> {
  if (row.endedAt !== null) return row;
  const initial = { build: describeBuild(row, environment), order: buildOrder(row), runner: null, models: [] };
  const { build, runner, models } = await buildObject(env, row.team, row.id).open(initial);
  return {
    ...row,
    status: build.status,
    problem: build.problem,
    base: build.base,
    snapshot: build.snapshot ?? null,
    endedAt: build.endedAt,
    runner,
    models,
  };
}

export async function startBuild(
  env: Bindings,
  { team, id: environment, draft }: EnvironmentRow,
  id: string,
): Promise<Build> {
  const number = sql`(select coalesce(max(number), 0) + 1 from ${builds} where team = ${team} and environment = ${environment})`;
  await database(env)
    .insert(builds)
    .values({ team, id, environment, number, spec: draft, createdAt: Date.now(), status: "queued" })
    .onConflictDoNothing();
  return findBuild(env, team, id);
}

export async function findBuild(env: Bindings, team: string, id: string): Promise<Build> {
  const found = await database(env)
    .select({ row: builds, name: environments.name })
    .from(builds)
    .innerJoin(environments, and(eq(environments.team, builds.team), eq(environments.id, builds.environment)))
    .where(and(eq(builds.team, team), eq(builds.id, id)))
    .get();
  if (!found) throw unknownBuild(id);
  return describeBuild(await current(env, found.row, found.name), found.name);
}

export async function newestBuilds(env: Bindings, environment: EnvironmentRow, limit: number): Promise<BuildRow[]> {
  const rows = await database(env)
    .select()
    .from(builds)
    .where(and(eq(builds.team, environment.team), eq(builds.environment, environment.id)))
    .orderBy(desc(builds.number))
    .limit(limit);
  return Promise.all(rows.map((row) => current(env, row, environment.name)));
}
