import { sql } from "drizzle-orm";
import { automations } from "../automations/tables.ts";
import { type Bindings, database } from "../bindings.ts";
import { builds } from "../builds/tables.ts";
import { environments } from "../environments/tables.ts";
import { log } from "../monitor/log.ts";
import {
  automationObject,
  buildObject,
  casesObject,
  ledgerObject,
  listedObject,
  poolObject,
  teamObject,
} from "../objects/names.ts";
import type { StoredObject } from "../objects/stored-object.ts";
import { tasks } from "../tasks/tables.ts";
import { teams } from "../teams/tables.ts";

const AT_ONCE = 50;

type Row = {
  kind: "automation" | "build" | "cases" | "task" | "team" | "shared";
  team: string;
  id: string;
  name: string;
};
type Rewindable = Pick<StoredObject, "prepareRewind"> & { restart(): Promise<void> };

function objectsOf(env: Bindings, { kind, team, id }: Row): Rewindable[] {
  switch (kind) {
    case "automation":
      return [automationObject(env, team, id)];
    case "build":
      return [buildObject(env, team, id)];
    case "cases":
      return [casesObject(env, team, id)];
    case "task":
      return [listedObject(env, team, id)];
    case "team":
      return [teamObject(env, team), ledgerObject(env, team), poolObject(env, team, "team")];
    case "shared":
      return [poolObject(env, team, "shared")];
  }
}

/** Puts the objects of some rows of the database back to a time. */
export async function rewindSome(
  env: Bindings,
  time: number,
  after: string,
): Promise<{ count: number; failed: string[]; next: string | null }> {
  // D1 joins at most five selects into one, so two are nested.
  const rows = await database(env).all<Row>(sql`
    select *, kind || ' ' || team || '/' || id as name from (
      select 'build' as kind, team, id from ${builds} union all select 'task', team, id from ${tasks}
      union all select * from (
        select 'automation', team, id from ${automations} union all select 'cases', team, id from ${environments}
      )
      union all select 'team', id, '' from ${teams} union all select 'shared', '', ''
    ) where name > ${after} order by name limit ${AT_ONCE}
  `);
  const failed = new Set<string>();
  const rewinds = rows.flatMap((row) =>
    objectsOf(env, row).map(async (object) => {
      try {
        await object.prepareRewind(time);
        // The call ends with the object.
        await object.restart().catch(() => {});
      } catch (error) {
        log(env, "error", "An object could not be put back.", { object: row.name, error });
        failed.add(row.name);
      }
    }),
  );
  await Promise.all(rewinds);
  return { count: rows.length, failed: [...failed], next: rows[AT_ONCE - 1]?.name ?? null };
}
