import { foreignKey, index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { ToolCall, ToolOutcome } from "../../protocol/tool-calls.ts";
import type { Person } from "../../protocol/values.ts";
import { tasks } from "../tasks/tables.ts";

/** A row is written before its call is made. It goes with its task. */
export const toolCalls = sqliteTable(
  "tool_calls",
  {
    key: text().primaryKey(),
    team: text().notNull(),
    task: text().notNull(),
    turn: integer().notNull(),
    item: text().notNull(),
    extension: text().notNull(),
    tool: text().notNull(),
    backend: text().$type<ToolCall["backend"]>().notNull(),
    /** The SHA-256 of the address that was called. */
    endpoint: text(),
    arguments: text().notNull(),
    status: text().$type<ToolCall["status"]>().notNull(),
    output: text().notNull(),
    startedAt: integer().notNull(),
    /** One that is still running after this has been cut off. */
    dueAt: integer().notNull(),
    endedAt: integer(),
    settledBy: text({ mode: "json" }).$type<Person>(),
    /** What the model has been told of it, if anything. */
    heard: text().$type<ToolOutcome["status"]>(),
  },
  (table) => [
    foreignKey({ columns: [table.team, table.task], foreignColumns: [tasks.team, tasks.id] }).onDelete("cascade"),
    index("tool_calls_by_task").on(table.team, table.task),
    index("tool_calls_by_time").on(table.team, table.startedAt),
  ],
);

export type ToolCallRow = typeof toolCalls.$inferSelect;
