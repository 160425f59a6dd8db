import { and, eq, or, type SQL } from "drizzle-orm";
import { type SQLiteColumn, text } from "drizzle-orm/sqlite-core";
import type { ValueScope } from "../../protocol/vault.ts";
import { teamColumn } from "../teams/tables.ts";

/** Whose values, configuration or extensions they are. `holder` is the environment's id or the person's, and empty for the team. */
export type Shelf = { team: string; scope: ValueScope; holder: string };

export const shelfColumns = () => ({
  team: teamColumn(),
  scope: text().$type<ValueScope>().notNull(),
  holder: text().notNull(),
});

export const ofTeam = (team: string): Shelf => ({ team, scope: "team", holder: "" });
export const ofEnvironment = (team: string, holder: string): Shelf => ({ team, scope: "environment", holder });
export const ofPerson = (team: string, holder: string): Shelf => ({ team, scope: "personal", holder });

/** Those that reach a task. `person` is its owner, if it is private. */
export function shelvesOf(team: string, environment: string, person: string | null): Shelf[] {
  return [ofTeam(team), ofEnvironment(team, environment), ...(person ? [ofPerson(team, person)] : [])];
}

export function isOn(table: Record<keyof Shelf, SQLiteColumn>, ...shelves: Shelf[]): SQL | undefined {
  return or(
    ...shelves.map(({ team, scope, holder }) =>
      and(eq(table.team, team), eq(table.scope, scope), eq(table.holder, holder)),
    ),
  );
}

const PRECEDENCE: ValueScope[] = ["team", "environment", "personal"];

/** Later ones go over earlier ones. */
export function ranked<Item extends { scope: ValueScope }>(items: Item[]): Item[] {
  return items.toSorted((one, other) => PRECEDENCE.indexOf(one.scope) - PRECEDENCE.indexOf(other.scope));
}
