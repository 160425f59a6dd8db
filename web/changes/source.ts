import type { ChangedFile, Scope } from "../../protocol/changes.ts";
import type { Task } from "../../protocol/tasks.ts";
import { client } from "../sync/client.ts";

export type DiffAddress = { team: string; task: string; query: Scope };

/** What a reviewer has beside a diff. Without it, the diff can only be read. */
export type Bench = {
  task: Task;
  viewed: Record<string, string>;
  markViewed(file: ChangedFile, isViewed: boolean): void;
};

/** A diff, and the blob that it is in. One past the size limit has none. */
export type DiffSource = { address: DiffAddress; blob: string | null; isSplit: boolean; bench?: Bench };

export const isWholeTask = ({ query }: DiffAddress): boolean => query.turn === undefined && query.edit === undefined;

/** A mark holds for as long as the file's diff stays the same. */
export const versionOf = ({ before, after }: ChangedFile): string =>
  `${before?.id.slice(0, 12)} ${after?.id.slice(0, 12)} ${after?.mode}`;

/** The address has the content's hash, so that a browser reads a changed picture again. */
export function contentHref(address: DiffAddress, file: ChangedFile, side: "before" | "after"): string {
  const query = { ...address.query, path: file.path, side };
  return `${client.url("GET /teams/:team/tasks/:task/changes/content", { ...address, query })}&v=${file[side]?.id}`;
}
