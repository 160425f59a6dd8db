import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { users } from "../auth/tables.ts";
import { teamColumn } from "../teams/tables.ts";

/** Which tasks exist. Everything else about one is in its object. */
export const tasks = sqliteTable(
  "tasks",
  {
    team: teamColumn(),
    id: text().notNull(),
    build: text().notNull(),
    createdBy: text()
      .notNull()
      .references(() => users.id),
    createdAt: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.team, table.id] })],
);
