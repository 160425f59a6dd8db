import { and, eq } from "drizzle-orm";
import { type Bindings, database } from "../bindings.ts";
import type { EnvironmentRow } from "../environments/tables.ts";
import { casesObject, taskObject } from "../objects/names.ts";
import { together } from "../objects/transient.ts";
import { tasks } from "../tasks/tables.ts";

// The archived tasks that runs leave behind.

const AT_ONCE = 20;

async function discardTask(env: Bindings, team: string, id: string): Promise<void> {
  const stint = await taskObject(env, team, id).stint(1);
  if (!stint) return;
  const { task, overtaken } = stint;
  if (task.archived && task.shared && !overtaken && !task.delivery)
    await taskObject(env, team, id).remove(task.updatedAt + 1);
}

/** Deletes tasks of runs, but none that somebody has taken up. */
export async function discardTasks(env: Bindings, team: string, ids: string[]): Promise<void> {
  for (let start = 0; start < ids.length; start += AT_ONCE)
    await together(ids.slice(start, start + AT_ONCE).map((id) => discardTask(env, team, id)));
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
  if (ids.every((task) => ofRuns.has(task))) await discardTasks(env, team, ids);
}
