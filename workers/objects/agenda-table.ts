import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const agenda = sqliteTable("agenda", {
  job: text().primaryKey(),
  dueAt: integer().notNull(),
  failures: integer().notNull(),
  /** Grows when the job is scheduled again, so that a run in flight does not strike the newer request off. */
  revision: integer().notNull(),
});
