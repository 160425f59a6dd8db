import { createStore, type Store } from "../sync/store.ts";
import type { Folds } from "./rows.ts";

/** The row at the top of the view, and how many pixels of it lie above that edge. */
export type Place = { key: string; position: number; offset: number };

/** How a person left a task's conversation. It lasts as long as the page. */
export type Reading = {
  /** Absent while they follow the end. */
  place: Place | undefined;
  folds: Store<Folds>;
  /** What is open within the row of the entry at `position`. */
  keptAt(position: number): Map<string, boolean>;
  isOpenAt(position: number): boolean;
  setFold(turn: number, fold: "open" | "wanted" | undefined): void;
};

function createReading(): Reading {
  const kept = new Map<number, Map<string, boolean>>();
  const folds = createStore<Folds>(new Map());
  return {
    place: undefined,
    folds,
    keptAt(position) {
      const flags = kept.get(position) ?? new Map();
      kept.set(position, flags);
      return flags;
    },
    isOpenAt: (position) => kept.get(position)?.get("open") === true,
    setFold(turn, fold) {
      if (folds.get().get(turn) === fold) return;
      const next = new Map(folds.get());
      if (fold) next.set(turn, fold);
      else next.delete(turn);
      folds.set(next);
    },
  };
}

const readings = new Map<string, Reading>();

export function readingOf(task: string): Reading {
  const reading = readings.get(task) ?? createReading();
  readings.set(task, reading);
  return reading;
}
