import { and, eq, type SQL } from "drizzle-orm";
import { foreignKey, index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Problem } from "../../protocol/errors.ts";
import { members } from "../auth/tables.ts";
import { environments } from "../environments/tables.ts";
import { tasks } from "../tasks/tables.ts";

/** `environment` is an id. */
export type MemoryHolder = { team: string; person: string; environment: string };

const holderColumns = () => ({ team: text().notNull(), person: text().notNull(), environment: text().notNull() });

export const memories = sqliteTable(
  "memories",
  {
    ...holderColumns(),
    enabled: integer({ mode: "boolean" }).notNull(),
    summary: text().notNull().default(""),
    /** Has the notes. The keeper's home is stored beside it. */
    bundle: text(),
    updatedAt: integer(),
    problem: text({ mode: "json" }).$type<Problem>(),
    /** No task from before then is added. */
    resetAt: integer().notNull().default(0),
  },
  ({ team, person, environment }) => [
    primaryKey({ columns: [team, person, environment] }),
    foreignKey({ columns: [team, person], foreignColumns: [members.team, members.user] }).onDelete("cascade"),
    foreignKey({ columns: [team, environment], foreignColumns: [environments.team, environments.id] }).onDelete(
      "cascade",
    ),
  ],
);

export type MemoryRow = typeof memories.$inferSelect;

/** The tasks that wait to be added to a memory. The first in line is at work. */
export const memoryUpdates = sqliteTable(
  "memory_updates",
  { ...holderColumns(), task: text().notNull(), expiresAt: integer().notNull() },
  ({ team, person, task }) => [
    primaryKey({ columns: [team, task] }),
    index("memory_updates_by_person").on(team, person),
    foreignKey({ columns: [team, task], foreignColumns: [tasks.team, tasks.id] }).onDelete("cascade"),
  ],
);

export function isMemoryOf(
  { team, person, environment }: MemoryHolder,
  table: typeof memories | typeof memoryUpdates = memories,
): SQL | undefined {
  return and(eq(table.team, team), eq(table.person, person), eq(table.environment, environment));
}
