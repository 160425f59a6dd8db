import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Role } from "../../protocol/accounts.ts";
import { teamColumn, teams } from "../teams/tables.ts";

/** People stand outside teams, because one can be in several. */
export const users = sqliteTable("users", {
  id: text().primaryKey(),
  name: text().notNull(),
  operator: integer({ mode: "boolean" }).notNull(),
  createdAt: integer().notNull(),
});

const userColumn = () =>
  text()
    .notNull()
    .references(() => users.id, { onDelete: "cascade" });

export const members = sqliteTable(
  "members",
  { team: teamColumn(), user: userColumn(), role: text().$type<Role>().notNull(), createdAt: integer().notNull() },
  (table) => [primaryKey({ columns: [table.team, table.user] }), index("members_by_user").on(table.user)],
);

/** API tokens, browser sessions and one-time sign-in links, each known only by its SHA-256. */
export const credentials = sqliteTable("credentials", {
  hash: text().primaryKey(),
  kind: text({ enum: ["token", "session", "link"] }).notNull(),
  user: userColumn(),
  /** The one team that the credential works in; null for all of the person's. */
  team: text().references(() => teams.id, { onDelete: "cascade" }),
  createdAt: integer().notNull(),
  expiresAt: integer(),
});
