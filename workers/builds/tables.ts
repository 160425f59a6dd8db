import { integer, primaryKey, sqliteTable, text, unique } from "drizzle-orm/sqlite-core";
import type { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import type { Base, Build } from "../../protocol/environments.ts";
import type { Problem } from "../../protocol/errors.ts";
import type { Snapshot } from "../../protocol/layers.ts";
import type { ModelChoice } from "../../protocol/settings.ts";
import type { Person } from "../../protocol/values.ts";
import { teamColumn } from "../teams/tables.ts";

/** From `status` on, a row is a copy of what the build's object holds. */
export const builds = sqliteTable(
  "builds",
  {
    team: teamColumn(),
    id: text().notNull(),
    environment: text().notNull(),
    number: integer().notNull(),
    spec: text({ mode: "json" }).$type<EnvironmentSpec>().notNull(),
    createdAt: integer().notNull(),
    source: text().$type<Build["source"]>().notNull().default("draft"),
    startedBy: text({ mode: "json" }).$type<Person>(),
    task: text(),
    /** The version that it took over from. Until a rebuild is published, the one that it may take over from. */
    replaces: text(),
    preparation: text({ mode: "json" }).$type<{ prompt: string; setupSecrets: string[] }>(),
    publishedAt: integer(),
    /** Nothing used it any more, and what it had stored may be gone. */
    collectedAt: integer(),
    status: text().$type<Build["status"]>().notNull(),
    problem: text({ mode: "json" }).$type<Problem>(),
    checks: text().$type<NonNullable<Build["checks"]>>(),
    base: text({ mode: "json" }).$type<Base>(),
    snapshot: text({ mode: "json" }).$type<Snapshot>(),
    runner: text(),
    models: text({ mode: "json" }).$type<ModelChoice[]>().notNull().default([]),
    endedAt: integer(),
    /** While its team is being deleted: its object is gone. */
    erasedAt: integer(),
  },
  (table) => [
    primaryKey({ columns: [table.team, table.id] }),
    unique().on(table.team, table.environment, table.number),
  ],
);

export type BuildRow = typeof builds.$inferSelect;
