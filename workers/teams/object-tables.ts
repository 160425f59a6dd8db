import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { TaskSummary } from "../../protocol/tasks.ts";

/** Derived: each task's object sends its own row. */
export const taskIndex = sqliteTable(
  "task_index",
  {
    id: text().primaryKey(),
    archived: integer({ mode: "boolean" }).notNull(),
    updatedAt: integer().notNull(),
    summary: text({ mode: "json" }).$type<TaskSummary>().notNull(),
  },
  (table) => [index("task_index_by_activity").on(table.archived, table.updatedAt, table.id)],
);
