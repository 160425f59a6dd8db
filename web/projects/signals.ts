import { useMemo } from "react";
import type { Outline } from "../../protocol/projects.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { foldersOf } from "./rows.ts";

const MOST_URGENT_ITEMS = 200;

export type Signal = "waiting" | "unread";

/** What each folder hides that needs the person. It comes from the inbox, so no folder's tasks have to be read. */
export function useSignals(outline: Outline, anyIsFolded: boolean): ReadonlyMap<string, Signal> {
  const input = { team: useTeam(), query: { limit: MOST_URGENT_ITEMS } };
  const items = useRead("GET /teams/:team/inbox", input, { enabled: anyIsFolded }).data?.items;
  return useMemo(() => {
    const signals = new Map<string, Signal>();
    for (const { task, unread } of items ?? []) {
      const waiting = task.attention?.kind === "answer";
      if (!waiting && !unread) continue;
      // Those that wait come first.
      for (const key of foldersOf(task, outline))
        if (!signals.has(key)) signals.set(key, waiting ? "waiting" : "unread");
    }
    return signals;
  }, [items, outline]);
}
