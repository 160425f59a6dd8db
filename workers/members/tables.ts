import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Role } from "../../protocol/access.ts";
import { userColumn } from "../auth/tables.ts";
import { teamColumn } from "../teams/tables.ts";

export const invitations = sqliteTable(
  "invitations",
  {
    team: teamColumn(),
    id: text().primaryKey(),
    hash: text().notNull().unique(),
    role: text().$type<Role>().notNull(),
    note: text(),
    uses: integer().notNull(),
    createdBy: userColumn(),
    expiresAt: integer().notNull(),
  },
  (table) => [index("invitations_by_team").on(table.team)],
);
