import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Role, Scope } from "../../protocol/access.ts";
import type { Credential } from "../../protocol/accounts.ts";
import { teamColumn, teams } from "../teams/tables.ts";

/** People stand outside teams, because one can be in several. */
export const users = sqliteTable("users", {
  id: text().primaryKey(),
  name: text().notNull(),
  operator: integer({ mode: "boolean" }).notNull(),
  /** For a service account: its team. */
  serviceOf: text().references(() => teams.id, { onDelete: "cascade" }),
  createdAt: integer().notNull(),
});

export const userColumn = () =>
  text()
    .notNull()
    .references(() => users.id, { onDelete: "cascade" });

export const members = sqliteTable(
  "members",
  { team: teamColumn(), user: userColumn(), role: text().$type<Role>().notNull(), createdAt: integer().notNull() },
  (table) => [primaryKey({ columns: [table.team, table.user] }), index("members_by_user").on(table.user)],
);

/** API tokens, logins, browser sessions and one-time sign-in links, each known only by its SHA-256. */
export const credentials = sqliteTable(
  "credentials",
  {
    hash: text().primaryKey(),
    kind: text().$type<Credential["kind"] | "link">().notNull(),
    user: userColumn(),
    name: text().notNull().default(""),
    scope: text().$type<Scope>().notNull().default("account"),
    /** The one team that the credential works in; null for all of the person's. */
    team: text().references(() => teams.id, { onDelete: "cascade" }),
    createdAt: integer().notNull(),
    usedAt: integer(),
    expiresAt: integer(),
  },
  (table) => [index("credentials_by_user").on(table.user), index("credentials_by_expiry").on(table.expiresAt)],
);

export type CredentialRow = typeof credentials.$inferSelect;

/** What a sign-in that is under way has to remember. */
export const tickets = sqliteTable(
  "tickets",
  { hash: text().primaryKey(), content: text({ mode: "json" }).notNull(), expiresAt: integer().notNull() },
  (table) => [index("tickets_by_expiry").on(table.expiresAt)],
);
