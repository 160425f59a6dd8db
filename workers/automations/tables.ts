import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Automation, AutomationSpec } from "../../protocol/automations.ts";
import type { Person } from "../../protocol/values.ts";
import { teamColumn } from "../teams/tables.ts";

export const automations = sqliteTable(
  "automations",
  {
    id: text().primaryKey(),
    team: teamColumn(),
    spec: text({ mode: "json" }).$type<AutomationSpec>().notNull(),
    owner: text({ mode: "json" }).$type<Person>().notNull(),
    pause: text({ mode: "json" }).$type<Automation["pause"]>(),
    /** Where its owner reached the web app, for the link in a pull request. */
    origin: text().notNull(),
    sealedSecret: text().notNull(),
    /** With a forge as its trigger: the address of the repository, as the environment had it at the last change. */
    repository: text(),
    /** Failures count from here: the last time that a person changed it. */
    changedAt: integer().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [index("automations_by_team").on(table.team)],
);

export type AutomationRow = typeof automations.$inferSelect;
