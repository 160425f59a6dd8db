import type { Entry } from "../protocol/journal.ts";
import type { Connection } from "./connection.ts";

/** A task's conversation a page at a time, from the newest back to the first. */
export async function* pagesOfEntries(edge: Connection, task: string): AsyncGenerator<Entry[], undefined> {
  let before: number | undefined;
  while (before !== 1) {
    const input = { ...edge.at(task), query: { before } };
    const { entries } = await edge.call("GET /teams/:team/tasks/:task/entries", input);
    yield entries;
    before = entries[0]?.position ?? 1;
  }
}
