import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { CaseResult, CaseRun, CaseTry, Conditions } from "../../protocol/cases.ts";
import type { Problem } from "../../protocol/errors.ts";
import type { Person } from "../../protocol/values.ts";

export { agenda } from "../objects/agenda-table.ts";

/** A build that waits for a run. It goes live only in place of the version that it `replaces`. */
export type Held = {
  build: string;
  replaces: string | null;
  isRebuild: boolean;
  /** Names the parts of the draft that a proposal replaces, as they were when it began to wait. */
  draft: string;
};

export const runs = sqliteTable("runs", {
  number: integer().primaryKey({ autoIncrement: true }),
  /** The same for a repeated request. */
  key: text().notNull().unique(),
  conditions: text({ mode: "json" }).$type<Conditions>().notNull(),
  startedBy: text({ mode: "json" }).$type<Person>().notNull(),
  held: text({ mode: "json" }).$type<Held>(),
  status: text().$type<CaseRun["status"]>().notNull(),
  problem: text({ mode: "json" }).$type<Problem>(),
  against: text({ mode: "json" }).$type<CaseRun["against"]>(),
  createdAt: integer().notNull(),
  /** A cancelled run has none until its tasks have stopped. */
  endedAt: integer(),
});

export const results = sqliteTable(
  "results",
  {
    run: integer().notNull(),
    case: text().notNull(),
    position: integer().notNull(),
    name: text().notNull(),
    revision: integer().notNull(),
    status: text().$type<CaseResult["status"]>().notNull(),
    task: text(),
    durationMs: integer(),
    tokens: integer(),
    before: text({ mode: "json" }).$type<CaseTry & { revision: number }>(),
    problem: text({ mode: "json" }).$type<Problem>(),
    warnings: text({ mode: "json" }).$type<string[]>().notNull().default([]),
    /** As they were when its task was made. Anybody who works on that task can change its own. */
    checks: text({ mode: "json" }).$type<string[]>().notNull().default([]),
  },
  (table) => [primaryKey({ columns: [table.run, table.case] })],
);

export type RunRow = typeof runs.$inferSelect;
export type ResultRow = typeof results.$inferSelect;
