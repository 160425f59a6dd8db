import { and, eq } from "drizzle-orm";
import { type Bindings, database } from "../bindings.ts";
import type { EnvironmentRow } from "../environments/tables.ts";
import { casesObject, taskObject } from "../objects/names.ts";
import { together } from "../objects/transient.ts";
import { tasks } from "../tasks/tables.ts";

// The archived tasks that runs leave behind.

const AT_ONCE = 20;

/** When it was last changed, unless it is gone or somebody has taken it up. */
async function leftSince(env: Bindings, team: string, id: string): Promise<number | undefined> {
  const stint = await taskObject(env, team, id).stint(1);
  if (!stint) return undefined;
  const { task, overtaken } = stint;
  return task.archived && task.shared && !overtaken && !task.delivery ? task.updatedAt : undefined;
}

async function inBatches<Result>(ids: string[], call: (id: string) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < ids.length; start += AT_ONCE)
    results.push(...(await together(ids.slice(start, start + AT_ONCE).map(call))));
  return results;
}

/** Deletes tasks of runs, but none that somebody has taken up. */
export async function discardTasks(env: Bindings, team: string, ids: string[]): Promise<void> {
  await inBatches(ids, async (id) => {
    const since = await leftSince(env, team, id);
    if (since !== undefined) await taskObject(env, team, id).remove(since + 1);
  });
}

/** Before an environment is deleted. If it has other tasks it will stay, and then so do these. */
export async function discardIfAlone(env: Bindings, { team, id, name }: EnvironmentRow): Promise<void> {
  const ofRuns = new Set(await casesObject(env, team, id).tasks());
  const rows = await database(env)
    .select({ id: tasks.id })
    .from(tasks)
    .where(and(eq(tasks.team, team), eq(tasks.environment, name)))
    .limit(ofRuns.size + 1);
  const ids = rows.map((row) => row.id);
  if (ids.some((task) => !ofRuns.has(task))) return;
  if (!(await inBatches(ids, (task) => leftSince(env, team, task))).includes(undefined))
    await discardTasks(env, team, ids);
}
