import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Person } from "../../protocol/values.ts";
import type { ValueKind } from "../../protocol/vault.ts";
import { shelfColumns } from "./shelves.ts";

/** Variables and secrets. */
export const storedValues = sqliteTable(
  "stored_values",
  {
    ...shelfColumns(),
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
