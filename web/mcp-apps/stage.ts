import type { TaskApp } from "../../protocol/mcp-apps.ts";
import { savedStores } from "../sync/saved.ts";
import { createStore, type Store } from "../sync/store.ts";

export type Mode = "inline" | "fullscreen" | "pip" | "pinned";
export type Place = Mode | "closed";

/** By app: where the person has put it, and the page that they let tell Codex things unasked. */
type Choices = { places: Record<string, Place>; trusted: Record<string, string | undefined> };

/** By task. */
export const choicesOf = savedStores<Choices>("apps", { places: {}, trusted: {} });

export type Placed = { app: TaskApp; place: Place };

export type Stage = {
  task: string;
  apps: Placed[];
  /** The window is wide enough for a pinned app. */
  hasRoom: boolean;
  move(app: TaskApp, place: Place): void;
};

/** The apps of the task that is open, for the rows and the bar, which are drawn elsewhere. */
export const stage = createStore<Stage | undefined>(undefined);

/** By app: the room that its row keeps for it, while that row is drawn. */
export const slots = createStore<Record<string, HTMLElement | undefined>>({});

/** By app: how high it is in the conversation. */
export const heights = createStore<Record<string, number | undefined>>({});

export function setFor<Value>(store: Store<Record<string, Value>>, id: string, value: Value): void {
  if (store.get()[id] !== value) store.set({ ...store.get(), [id]: value });
}

/** Unless a person has placed it, the newest app is pinned where that can be, and the others are in the conversation. */
export function arrange(apps: TaskApp[], { places }: Choices, canPin: boolean): Placed[] {
  const newest = apps.toSorted((one, other) => one.turn - other.turn).at(-1);
  const pinned = apps.find(({ id }) => places[id] === "pinned") ?? (newest && !places[newest.id] && newest);
  return apps.map((app) => {
    if (app === pinned) return { app, place: canPin ? "pinned" : "inline" };
    return { app, place: places[app.id] ?? "inline" };
  });
}

/** Outside the conversation a place holds one app, so the one that was there goes back. */
export function notePlace(task: string, app: string, place: Place): void {
  const choices = choicesOf(task);
  const others = Object.entries(choices.get().places).map(([id, taken]): [string, Place] => [
    id,
    taken === place && place !== "closed" ? "inline" : taken,
  ]);
  choices.set({ ...choices.get(), places: { ...Object.fromEntries(others), [app]: place } });
}

/** A new page has to ask again. */
export const isTrusted = ({ trusted }: Choices, { id, blob }: TaskApp): boolean => trusted[id] === blob;

export function setTrusted(task: string, { id, blob }: TaskApp, trusts: boolean): void {
  const choices = choicesOf(task);
  choices.set({ ...choices.get(), trusted: { ...choices.get().trusted, [id]: trusts ? blob : undefined } });
}

/** Brings an app into view wherever its row is. */
export function reveal({ hasRoom, move }: Stage, app: TaskApp): void {
  move(app, hasRoom ? "pinned" : "fullscreen");
}
