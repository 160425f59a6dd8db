import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Attachment, Reference } from "../../protocol/messages.ts";
import type { Person } from "../../protocol/values.ts";
import { teamColumn } from "../teams/tables.ts";

export const cases = sqliteTable(
  "cases",
  {
    team: teamColumn(),
    id: text().notNull(),
    /** Its id. */
    environment: text().notNull(),
    name: text().notNull(),
    branch: text(),
    commit: text(),
    directory: text().notNull(),
    checks: text({ mode: "json" }).$type<string[]>().notNull(),
    attachments: text({ mode: "json" }).$type<Attachment[]>().notNull(),
    /** Grows with each change but one of the name. Results of different revisions are not compared. */
    revision: integer().notNull(),
    task: text().notNull(),
    savedBy: text({ mode: "json" }).$type<Person>().notNull(),
    createdAt: integer().notNull(),
    references: text({ mode: "json" }).$type<Reference[]>().notNull(),
    prompt: text().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.team, table.id] }),
    index("cases_by_environment").on(table.team, table.environment),
  ],
);

export type CaseRow = typeof cases.$inferSelect;
