import { and, eq, type SQL } from "drizzle-orm";
import { integer, primaryKey, sqliteTable, text, unique } from "drizzle-orm/sqlite-core";
import type { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import type { Person } from "../../protocol/values.ts";
import { teamColumn } from "../teams/tables.ts";

export const environments = sqliteTable(
  "environments",
  {
    team: teamColumn(),
    id: text().notNull(),
    name: text().notNull(),
    draft: text({ mode: "json" }).$type<EnvironmentSpec>().notNull(),
    publishedBuild: text(),
    /** Open at once for every version, as long as the draft has them too. */
    grantedHosts: text({ mode: "json" }).$type<string[]>().notNull().default([]),
    nextRebuildAt: integer(),
    /** Set if publishing waits for the cases: the admin who chose that, under whose name a scheduled rebuild's run. */
    casesRunAs: text({ mode: "json" }).$type<Person>(),
    /** Who may use it besides owners and admins; null for all. */
    members: text({ mode: "json" }).$type<string[]>(),
    createdAt: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.team, table.id] }), unique().on(table.team, table.name)],
);

export type EnvironmentRow = typeof environments.$inferSelect;

export const isEnvironment = (team: string, id: string): SQL | undefined =>
  and(eq(environments.team, team), eq(environments.id, id));
