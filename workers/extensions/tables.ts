import { integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Definition, ExtensionKind } from "../../protocol/extensions.ts";
import type { Person } from "../../protocol/values.ts";
import { shelfColumns } from "../values/shelves.ts";

export const extensions = sqliteTable(
  "extensions",
  {
    id: text().primaryKey(),
    ...shelfColumns(),
    kind: text().$type<ExtensionKind>().notNull(),
    name: text().notNull(),
    enabled: integer({ mode: "boolean" }).notNull(),
    version: integer().notNull(),
    definition: text({ mode: "json" }).$type<Definition>().notNull(),
    /** Its files in R2. */
    bundle: text(),
    /** A tool's signing secret, or a server's OAuth client and tokens. */
    sealedSecret: text(),
    updatedBy: text({ mode: "json" }).$type<Person>().notNull(),
    updatedAt: integer().notNull(),
  },
  (table) => [uniqueIndex("extension_names").on(table.team, table.scope, table.holder, table.kind, table.name)],
);

export type ExtensionRow = typeof extensions.$inferSelect;
