import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { teamColumn } from "../teams/tables.ts";

export const modelConnections = sqliteTable("model_connections", {
  team: teamColumn().primaryKey(),
  baseUrl: text().notNull(),
  model: text(),
  sealedKey: text().notNull(),
  keyEnding: text().notNull(),
  /** The operator saved it, so its address may be private. */
  trusted: integer({ mode: "boolean" }).notNull(),
  updatedAt: integer().notNull(),
});
