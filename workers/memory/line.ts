import { and, eq, gt, lte, type SQL, sql } from "drizzle-orm";
import { limits } from "../../protocol/limits.ts";
import { type Bindings, database } from "../bindings.ts";
import { isMemoryOf, type MemoryHolder, memoryUpdates } from "./tables.ts";

// Tasks are added to a memory one at a time, since each update builds on the one before.

/** Outlasts an update, with the waking of its task. Only a task whose object has died keeps its place this long. */
const PLACE_MS = 2 * limits.memoryUpdateMs;

const isOf = (team: string, task: string): SQL | undefined =>
  and(eq(memoryUpdates.team, team), eq(memoryUpdates.task, task));

/** Takes a place, or renews it. Gives whether it is the first. */
export async function joinLine(env: Bindings, holder: MemoryHolder, task: string): Promise<boolean> {
  const db = database(env);
  const isInLine = isMemoryOf(holder, memoryUpdates);
  const place = { ...holder, task, expiresAt: Date.now() + PLACE_MS };
  const [, , [first]] = await db.batch([
    db.delete(memoryUpdates).where(and(isInLine, lte(memoryUpdates.expiresAt, Date.now()))),
    db
      .insert(memoryUpdates)
      .values(place)
      .onConflictDoUpdate({ target: [memoryUpdates.team, memoryUpdates.task], set: place }),
    db.select({ task: memoryUpdates.task }).from(memoryUpdates).where(isInLine).orderBy(sql`rowid`).limit(1),
  ]);
  return first?.task === task;
}

export async function leaveLine(env: Bindings, team: string, task: string): Promise<void> {
  await database(env).delete(memoryUpdates).where(isOf(team, task));
}

/** The ids of the environments in which a person's memory is being updated. */
export async function updating(env: Bindings, team: string, person: string): Promise<string[]> {
  const rows = await database(env)
    .selectDistinct({ environment: memoryUpdates.environment })
    .from(memoryUpdates)
    .where(
      and(eq(memoryUpdates.team, team), eq(memoryUpdates.person, person), gt(memoryUpdates.expiresAt, Date.now())),
    );
  return rows.map(({ environment }) => environment);
}
