import type { Entry } from "../../protocol/journal.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { Workspace } from "../markdown/workspace.ts";
import { type Journal, useEntries } from "../sync/journal.ts";
import type { Reading } from "./reading.ts";

/** What every row needs. It keeps its identity while text streams and while the rest of the task changes. */
export type Scene = { task: Workspace; journal: Journal<Task>; reading: Reading };

export function entryAt(entries: readonly Entry[], position: number): Entry | undefined {
  return entries[position - (entries[0]?.position ?? 1)];
}

/** Renders again when this one entry changes, as its text does in a stream. */
export function useEntry({ journal }: Scene, position: number): Entry | undefined {
  return useEntries(journal, (entries) => entryAt(entries, position));
}
