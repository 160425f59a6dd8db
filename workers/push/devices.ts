import { and, desc, eq, getTableColumns, gt, inArray, ne, notInArray } from "drizzle-orm";
import { limits } from "../../protocol/limits.ts";
import type { NewSubscription } from "../../protocol/push.ts";
import { credentials } from "../auth/tables.ts";
import { type Bindings, database } from "../bindings.ts";
import { pushSubscriptions } from "./tables.ts";

export type Device = typeof pushSubscriptions.$inferSelect;

export type Subscriber = { person: string; session: string; origin: string };

/** Past the limit, the device that has gone longest without opening the app makes room. */
export async function subscribe(
  env: Bindings,
  { person, session, origin }: Subscriber,
  { endpoint, keys, language }: NewSubscription,
): Promise<void> {
  const db = database(env);
  const change = { endpoint, ...keys, language, origin, renewedAt: Date.now() };
  const sessions = db.select({ hash: credentials.hash }).from(credentials).where(eq(credentials.user, person));
  const isTheirs = inArray(pushSubscriptions.session, sessions);
  const newest = db
    .select({ session: pushSubscriptions.session })
    .from(pushSubscriptions)
    .where(isTheirs)
    .orderBy(desc(pushSubscriptions.renewedAt))
    .limit(limits.pushDevices);
  await db.batch([
    // A browser that signs in anew keeps its endpoint, and must not get each alert once for each session.
    db
      .delete(pushSubscriptions)
      .where(and(eq(pushSubscriptions.endpoint, endpoint), ne(pushSubscriptions.session, session))),
    db
      .insert(pushSubscriptions)
      .values({ ...change, session, language: language ?? "en" })
      .onConflictDoUpdate({ target: pushSubscriptions.session, set: change }),
    db.delete(pushSubscriptions).where(and(isTheirs, notInArray(pushSubscriptions.session, newest))),
  ]);
}

export async function unsubscribe(env: Bindings, session: string): Promise<void> {
  await database(env).delete(pushSubscriptions).where(eq(pushSubscriptions.session, session));
}

/** By its endpoint, because its session may have a new one by now. */
export async function dropDevice(env: Bindings, { endpoint }: Device): Promise<void> {
  await database(env).delete(pushSubscriptions).where(eq(pushSubscriptions.endpoint, endpoint));
}

export function findDevice(env: Bindings, session: string): Promise<Device | undefined> {
  return database(env).select().from(pushSubscriptions).where(eq(pushSubscriptions.session, session)).get();
}

/** The devices on which a person is signed in. */
export function devicesOf(env: Bindings, person: string): Promise<Device[]> {
  return database(env)
    .select(getTableColumns(pushSubscriptions))
    .from(pushSubscriptions)
    .innerJoin(credentials, eq(credentials.hash, pushSubscriptions.session))

    .where(and(eq(credentials.user, person), gt(credentials.expiresAt, Date.now())));
}
