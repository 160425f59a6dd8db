import { useLayoutEffect, useState } from "react";
import type { Entry } from "../../protocol/journal.ts";
import type { Journal } from "../sync/journal.ts";
import type { Reading } from "./reading.ts";
import { indexOfEntry, type Row } from "./rows.ts";
import { entryAt } from "./scene.ts";
import type { Scrolling } from "./scrolling.ts";

/** Enough to fill the view above an entry. */
const ENTRIES_BEFORE = 30;
/** A linked entry stands this far below the top, so that it reads as part of what came before. */
const MARGIN_PX = 72;

type Options = {
  journal: Journal<unknown>;
  entries: readonly Entry[];
  rows: Row[];
  reading: Reading;
  scrolling: Scrolling;
  /** The position in the address. */
  linked: number | undefined;
};

export type Arrival = {
  /** The place to go to is still being loaded. */
  seeking: boolean;
  /** The key of the row that the address names. */
  marked: string | undefined;
};

/** Takes the view to the entry that the address names, or else to where the person left it. */
export function useArrival({ journal, entries, rows, reading, scrolling, linked }: Options): Arrival {
  const [left, setLeft] = useState(linked === undefined ? reading.place : undefined);
  const [reached, setReached] = useState<{ position: number; key: string | undefined }>();
  if (reached && reached.position !== linked) setReached(undefined);
  const position = linked === undefined ? left?.position : reached ? undefined : linked;

  useLayoutEffect(() => {
    if (position === undefined) return;
    const oldest = entries[0]?.position ?? 1;
    if (position < oldest) return journal.loadBackTo(position - ENTRIES_BEFORE);

    const entry = entryAt(entries, position);
    const kept = linked === undefined ? rows.findIndex(({ key }) => key === left?.key) : -1;
    const index = kept >= 0 ? kept : indexOfEntry(rows, position);
    const mayBeFolded = entry && kept < 0 && rows[index]?.key !== String(position) && rows[index]?.kind !== "checks";
    if (mayBeFolded && reading.folds.get().get(entry.turn) !== "open") return reading.setFold(entry.turn, "open");

    if (linked !== undefined && entry) reading.keptAt(position).set("open", true);
    if (entry) scrolling.show(index, linked === undefined ? (left?.offset ?? 0) : -MARGIN_PX);
    setLeft(undefined);
    if (linked !== undefined) setReached({ position, key: entry && rows[index]?.key });
  });

  return { seeking: position !== undefined, marked: reached?.key };
}
