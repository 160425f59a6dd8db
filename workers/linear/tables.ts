import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Person } from "../../protocol/values.ts";
import { teamColumn } from "../teams/tables.ts";

export const linearConnections = sqliteTable("linear_connections", {
  team: teamColumn().primaryKey(),
  apiUrl: text().notNull(),
  clientId: text().notNull(),
  sealedClientSecret: text().notNull(),
  sealedWebhookSecret: text().notNull(),
  /** It lasts 30 days, and is replaced when Linear refuses it. */
  sealedToken: text().notNull(),
  /** The id of the workspace. An app's webhook also gets the events of any other that installs it. */
  organisation: text().notNull(),
  workspace: text().notNull(),
  app: text().notNull(),
  createdBy: text({ mode: "json" }).$type<Person>().notNull(),
  createdAt: integer().notNull(),
});

export type LinearRow = typeof linearConnections.$inferSelect;
