import { useEffect, useState } from "react";
import type { Entry } from "../../protocol/journal.ts";
import type { Journal } from "../sync/journal.ts";
import type { Folds, Row } from "./rows.ts";

/** A turn can have any number of steps, which fold to nothing. Only a person's wish loads more than this. */
const UNASKED_ENTRIES = 400;

export type Older = {
  exists: boolean;
  loading: boolean;
  /** Loads until there is a new first row. */
  ask(): void;
  /** Loads a page, unless much has been loaded already. */
  fill(): void;
};

export function useOlder(journal: Journal<unknown>, entries: readonly Entry[], rows: Row[], folds: Folds): Older {
  const [asked, setAsked] = useState<{ above: string | undefined; oldest: number }>();
  const oldest = entries[0]?.position ?? 1;
  const exists = oldest > 1;
  const above = rows[0]?.key;
  const isUnfolding = rows.some((row) => row.kind === "fold" && !row.open && folds.get(row.turn) === "wanted");
  const isAsked = asked !== undefined && asked.above === above;
  const loading = exists && (isUnfolding || isAsked);
  // Each request doubles the last, so that a turn of any length takes few round trips.
  const from = oldest - Math.max(isUnfolding ? entries.length : (asked?.oldest ?? 0) - oldest, 1);

  useEffect(() => {
    if (loading) journal.loadBackTo(from);
  }, [journal, loading, from]);

  return {
    exists,
    loading,
    ask() {
      if (exists && !isAsked) setAsked({ above, oldest });
    },
    fill() {
      if (entries.length < UNASKED_ENTRIES) journal.loadOlder();
    },
  };
}
