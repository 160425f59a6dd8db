import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { AuditAction } from "../../protocol/audit.ts";
import { teamColumn } from "../teams/tables.ts";

export const auditLog = sqliteTable(
  "audit_log",
  {
    team: teamColumn(),
    id: integer().primaryKey(),
    /** Set by a task, which may send an entry twice. */
    key: text().unique(),
    at: integer().notNull(),
    actor: text().notNull(),
    /** As it was then. */
    actorName: text().notNull(),
    action: text().$type<AuditAction>().notNull(),
    subject: text().notNull(),
    task: text(),
    address: text(),
  },
  (table) => [index("audit_log_by_team").on(table.team, table.id)],
);
