import { and, eq, inArray, or, type SQL } from "drizzle-orm";
import type { EnvironmentSpec } from "../../protocol/environments.ts";
import type { Question } from "../../protocol/fleet.ts";
import type { Pool } from "../../protocol/runners.ts";
import { type Bindings, database } from "../bindings.ts";
import { poolObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";
import { runners } from "./tables.ts";

/** A team's own runners, and the shared ones. */
export const servesTeam = (team: string): SQL | undefined => or(eq(runners.team, team), eq(runners.pool, "shared"));

/** The pool that an environment names; otherwise the team's own, unless only the shared one has runners. */
export async function choosePool(env: Bindings, team: string, spec?: EnvironmentSpec): Promise<Pool> {
  if (spec?.pool) return spec.pool;
  const pools = await database(env).selectDistinct({ pool: runners.pool }).from(runners).where(servesTeam(team));
  return pools.length === 1 && pools[0] ? pools[0].pool : "team";
}

/** Puts a question to a runner that serves the team. The caller parses the answer. */
export async function askRunner(env: Bindings, team: string, question: Question): Promise<unknown> {
  const pool = await choosePool(env, team, question.ask === "lookUp" ? question.served.build.spec : undefined);
  return JSON.parse(unwrap(await poolObject(env, team, pool).ask(question)));
}

/** Has runners remove what leases before an epoch left of a task. */
export async function eraseOn(env: Bindings, team: string, task: string, ids: string[], before: number): Promise<void> {
  if (ids.length === 0) return;
  const rows = await database(env)
    .select()
    .from(runners)
    .where(and(servesTeam(team), inArray(runners.id, ids)));
  for (const [pool, own] of Map.groupBy(rows, (row) => row.pool)) {
    await poolObject(env, team, pool).erase(
      task,
      own.map(({ id }) => id),
      before,
    );
  }
}
