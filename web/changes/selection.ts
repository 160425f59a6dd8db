import { useLocation, useSearchParams } from "wouter";

/** What the changes panel shows. Without a turn, the whole task. It is in the address, so Back closes the panel. */
export type Selection = { turn?: number | undefined; file?: string | undefined };

export function changesHref(task: string, { turn, file }: Selection): string {
  const search = new URLSearchParams({ changes: String(turn ?? "all") });
  if (file !== undefined) search.set("file", file);
  return `/tasks/${task}?${search}`;
}

export function useChangesSelection(task: string): [Selection | undefined, (next: Selection | undefined) => void] {
  const [search] = useSearchParams();
  const [, navigate] = useLocation();
  const changes = search.get("changes");
  const turn = /^[1-9]\d*$/.test(changes ?? "") ? Number(changes) : undefined;
  const selection = changes === null ? undefined : { turn, file: search.get("file") ?? undefined };
  return [selection, (next) => navigate(next ? changesHref(task, next) : `/tasks/${task}`, { replace: !!selection })];
}
