import { foreignKey, integer, sqliteTable, text, unique } from "drizzle-orm/sqlite-core";
import { members } from "../auth/tables.ts";

/** A link ends with the membership. */
export const linkedAccounts = sqliteTable(
  "linked_accounts",
  {
    id: text().primaryKey(),
    team: text().notNull(),
    user: text().notNull(),
    site: text().notNull(),
    /** What the site knows the account by. Its login can change, and pass to somebody else. */
    subject: text().notNull(),
    login: text().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    unique().on(table.team, table.site, table.subject),
    foreignKey({ columns: [table.team, table.user], foreignColumns: [members.team, members.user] }).onDelete("cascade"),
  ],
);
