import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Attention, TaskSummary } from "../../protocol/tasks.ts";

export { agenda } from "../objects/agenda-table.ts";

/** Derived: each task's object sends its own row. */
export const taskIndex = sqliteTable(
  "task_index",
  {
    id: text().primaryKey(),
    archived: integer({ mode: "boolean" }).notNull(),
    updatedAt: integer().notNull(),
    summary: text({ mode: "json" }).$type<TaskSummary>().notNull(),
    /** The id of its project or group. */
    place: text().notNull().default("none"),
    rank: text().notNull().default(""),
    /** As search compares it. */
    title: text().notNull().default(""),
  },
  (table) => [
    index("task_index_by_activity").on(table.archived, table.updatedAt, table.id),
    index("task_index_by_place").on(table.place, table.archived, table.updatedAt, table.id),
    index("task_index_by_rank").on(table.place, table.archived, table.rank, table.id),
  ],
);

/** Derived: what people and the agent have said. `passage_index`, an FTS5 table, has the same row ids. */
export const passages = sqliteTable(
  "passages",
  {
    id: integer().primaryKey(),
    task: text().notNull(),
    position: integer().notNull(),
    source: text({ enum: ["person", "agent"] }).notNull(),
    text: text().notNull(),
  },
  (table) => [uniqueIndex("passages_by_task").on(table.task, table.position)],
);

/** What a task needs of a person, and how far they have seen it. The marks are values of `since`. */
export const inbox = sqliteTable(
  "inbox",
  {
    task: text().notNull(),
    person: text().notNull(),
    /** Null while it needs nothing, or is done with. */
    kind: text().$type<Attention["kind"]>(),
    since: integer().notNull().default(0),
    readThrough: integer().notNull().default(0),
    doneThrough: integer().notNull().default(0),
    unread: integer({ mode: "boolean" }).notNull().default(false),
    alertAt: integer(),
  },
  (table) => [
    primaryKey({ columns: [table.task, table.person] }),
    index("inbox_by_need").on(table.person, table.kind, table.since),
    index("inbox_by_unread").on(table.person, table.unread, table.since),
    index("inbox_by_alert").on(table.alertAt),
  ],
);
