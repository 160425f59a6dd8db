import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const teams = sqliteTable("teams", {
  id: text().primaryKey(),
  name: text().notNull(),
  createdAt: integer().notNull(),
});

/** The first column of every table that holds a team's data. */
export const teamColumn = () =>
  text()
    .notNull()
    .references(() => teams.id, { onDelete: "cascade" });
