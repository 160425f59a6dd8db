import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { ConnectionKind, Slot } from "../../protocol/models.ts";
import { teamColumn } from "../teams/tables.ts";

export const modelConnections = sqliteTable(
  "model_connections",
  {
    team: teamColumn(),
    /** Empty for the team's own. */
    person: text().notNull().default(""),
    slot: text().$type<Slot>().notNull().default("codex"),
    /** New each time that a slot is filled, so that a renewal cannot land on a later sign-in. */
    id: text().notNull().default(""),
    kind: text().$type<ConnectionKind>().notNull().default("responses"),
    inSharedTasks: integer({ mode: "boolean" }).notNull().default(false),
    baseUrl: text().notNull(),
    model: text(),
    /** For ChatGPT, the access token. */
    sealedKey: text().notNull(),
    keyEnding: text().notNull(),
    /** The operator saved it, so its address may be private. */
    trusted: integer({ mode: "boolean" }).notNull(),
    /** These four are ChatGPT's. The refresh token is null once the sign-in has ended. */
    sealedRefreshToken: text(),
    expiresAt: integer(),
    accountId: text(),
    account: text(),
    updatedAt: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.team, table.person, table.slot] })],
);

export type ConnectionRow = typeof modelConnections.$inferSelect;
