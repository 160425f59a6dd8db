import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Assignment, Served } from "../../protocol/fleet.ts";

export { agenda } from "../objects/agenda-table.ts";

/** Leases that are granted, and in order of arrival those that wait. */
export const leases = sqliteTable("leases", {
  arrival: integer().primaryKey(),
  /** `task/ID` or `build/ID`. */
  work: text().notNull().unique(),
  epoch: integer().notNull(),
  assignment: text({ mode: "json" }).$type<Assignment>().notNull(),
  /** The only runner that can do the work, if any. */
  needs: text(),
  holder: text(),
  /** The reason for waiting that the work's object last heard. */
  told: text(),
});

/** Published environments, and the runner that has each one's snapshot. */
export const served = sqliteTable("served", {
  environment: text().primaryKey(),
  runner: text().notNull(),
  build: text({ mode: "json" }).$type<Served["build"]>().notNull(),
  model: text().notNull(),
  usedAt: integer().notNull(),
});

/** Deleted tasks whose files a runner may still have. */
export const erasures = sqliteTable("erasures", { task: text().primaryKey(), runner: text().notNull() });
