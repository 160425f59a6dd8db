import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Person } from "../../protocol/values.ts";
import type { ValueKind, ValueScope } from "../../protocol/vault.ts";
import { teamColumn } from "../teams/tables.ts";

/** Variables and secrets. `holder` is the environment's id or the person's, and empty for the team. */
export const storedValues = sqliteTable(
  "stored_values",
  {
    team: teamColumn(),
    scope: text().$type<ValueScope>().notNull(),
    holder: text().notNull(),
    name: text().notNull(),
    kind: text().$type<ValueKind>().notNull(),
    sealedValue: text().notNull(),
    hosts: text({ mode: "json" }).$type<string[]>().notNull(),
    updatedBy: text({ mode: "json" }).$type<Person>().notNull(),
    updatedAt: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.team, table.scope, table.holder, table.name] })],
);

export type ValueRow = typeof storedValues.$inferSelect;
