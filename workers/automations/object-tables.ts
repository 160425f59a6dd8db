import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Run } from "../../protocol/automations.ts";
import type { Ask, Letter, Signal } from "./asks.ts";

export { agenda } from "../objects/agenda-table.ts";

export const runs = sqliteTable(
  "runs",
  {
    position: integer().primaryKey(),
    id: text().notNull().unique(),
    cause: text().$type<Run["cause"]>().notNull(),
    status: text().$type<Run["status"]>().notNull(),
    /** What a webhook's sender posted, until the run has ended. */
    event: text(),
    /** What somebody asked for in a forge or in Linear, until the run has ended. */
    ask: text({ mode: "json" }).$type<Ask>(),
    source: text({ mode: "json" }).$type<Run["source"]>(),
    /** Runs with the same one never overlap. */
    subject: text().notNull().default(""),
    task: text(),
    /** Its task is an earlier run's, or a person's. */
    resumes: integer({ mode: "boolean" }).notNull().default(false),
    /** Its first turn in that task, once it has begun. */
    turn: integer(),
    /** The checkpoint that it has left, if it had the right to push. */
    ownTree: text(),
    /** Names the progress that was last reported. */
    reported: text(),
    isStopped: integer({ mode: "boolean" }).notNull().default(false),
    problem: text({ mode: "json" }).$type<Run["problem"]>(),
    pull: text({ mode: "json" }).$type<Run["pull"]>(),
    createdAt: integer().notNull(),
    startedAt: integer(),
    endedAt: integer(),
  },
  (table) => [
    index("runs_by_status").on(table.status, table.position),
    index("runs_by_start").on(table.startedAt),
    index("runs_by_subject").on(table.subject),
    index("runs_by_task").on(table.task),
  ],
);

export type RunRow = typeof runs.$inferSelect;

/** What has been dealt with lately, so that a redelivery is not dealt with again. */
export const heard = sqliteTable("heard", { id: text().primaryKey(), at: integer().notNull() }, (table) => [
  index("heard_by_time").on(table.at),
]);

/** Signals to read, and letters to send. */
export const chores = sqliteTable(
  "chores",
  {
    position: integer().primaryKey({ autoIncrement: true }),
    /** Those of one lane are done in order. */
    lane: text().notNull(),
    content: text({ mode: "json" }).$type<{ signal: Signal } | { letter: Letter; run: string | null }>().notNull(),
    tries: integer().notNull().default(0),
    dueAt: integer().notNull(),
  },
  (table) => [index("chores_by_lane").on(table.lane, table.position)],
);

export type ChoreRow = typeof chores.$inferSelect;
