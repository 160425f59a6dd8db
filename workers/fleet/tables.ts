import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Pool } from "../../protocol/runners.ts";
import { teamColumn } from "../teams/tables.ts";

/** In the shared pool, a row's team is only the one from which the operator made it. */
const poolColumn = () => text().$type<Pool>().notNull().default("team");

export const runners = sqliteTable(
  "runners",
  {
    team: teamColumn(),
    id: text().primaryKey(),
    pool: poolColumn(),
    name: text().notNull(),
    tokenHash: text().notNull().unique(),
    createdAt: integer().notNull(),
  },
  (table) => [index("runners_by_team").on(table.team), index("runners_by_pool").on(table.pool)],
);

export const enrolmentTokens = sqliteTable("enrolment_tokens", {
  team: teamColumn(),
  hash: text().primaryKey(),
  pool: poolColumn(),
  /** Null for a token that can be used again and again. */
  expiresAt: integer(),
});
