import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { teamColumn } from "../teams/tables.ts";

export const runners = sqliteTable(
  "runners",
  {
    team: teamColumn(),
    id: text().primaryKey(),
    name: text().notNull(),
    tokenHash: text().notNull().unique(),
    createdAt: integer().notNull(),
  },
  (table) => [index("runners_by_team").on(table.team)],
);

export const enrolmentTokens = sqliteTable("enrolment_tokens", {
  team: teamColumn(),
  hash: text().primaryKey(),
  expiresAt: integer().notNull(),
});
