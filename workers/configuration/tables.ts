import { integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Person } from "../../protocol/values.ts";
import { shelfColumns } from "../values/shelves.ts";

/** Every version stays, since a task keeps those that were the newest when it was created. */
export const configurations = sqliteTable(
  "configurations",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    ...shelfColumns(),
    version: integer().notNull(),
    toml: text().notNull(),
    instructions: text().notNull(),
    savedBy: text({ mode: "json" }).$type<Person>().notNull(),
    savedAt: integer().notNull(),
  },
  (table) => [uniqueIndex("configuration_versions").on(table.team, table.scope, table.holder, table.version)],
);

export type ConfigurationRow = typeof configurations.$inferSelect;
