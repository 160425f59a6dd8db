import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { AlertLanguage } from "../../protocol/push.ts";
import { credentials } from "../auth/tables.ts";

/** A device is a browser session: its subscription belongs to that session's person, and goes when the session does. */
export const pushSubscriptions = sqliteTable("push_subscriptions", {
  session: text()
    .primaryKey()
    .references(() => credentials.hash, { onDelete: "cascade" }),
  endpoint: text().notNull().unique(),
  p256dh: text().notNull(),
  auth: text().notNull(),
  language: text().$type<AlertLanguage>().notNull(),
  /** Where the device reaches the app. */
  origin: text().notNull(),
  renewedAt: integer().notNull(),
});

/** One row: the deployment's VAPID key pair. */
export const pushKeys = sqliteTable("push_keys", {
  id: integer().primaryKey(),
  publicKey: text().notNull(),
  sealedPrivateKey: text().notNull(),
});
