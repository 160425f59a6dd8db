import { and, type SQL } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { type Bindings, database } from "../bindings.ts";
import { configurations } from "../configuration/tables.ts";
import { extensions } from "../extensions/tables.ts";
import { bundleKey } from "../objects/names.ts";
import { deleteUnder } from "../tasks/blobs.ts";
import { isOn, type Shelf } from "./shelves.ts";
import { storedValues } from "./tables.ts";

export const SHELVED = [storedValues, configurations, extensions];

/** For the batch that deletes an environment or a member, and on its condition. */
export function clearing(env: Bindings, shelf: Shelf, condition: SQL): BatchItem<"sqlite">[] {
  return SHELVED.map((table) =>
    database(env)
      .delete(table)
      .where(and(isOn(table, shelf), condition)),
  );
}

export function deleteBundles(env: Bindings, { team, holder }: Shelf): Promise<void> {
  return deleteUnder(env, bundleKey(team, `${holder}-`));
}
