import { savedStores } from "../sync/saved.ts";
import type { Store } from "../sync/store.ts";
import { draftOf } from "./drafts.ts";
import { ancestorsOf } from "./paths.ts";

/** What this browser keeps of a task's files panel. */
type Desk = {
  tabs: string[];
  current: string | null;
  /** The tabs that have a preview and show their source instead. */
  sources: string[];
  expanded: string[];
};

export const deskOf = savedStores<Desk>("files", { tabs: [], current: null, sources: [], expanded: [] });

export const preferences = savedStores<{ wraps?: boolean; hidesTree?: boolean }>("files-view", {})("device");

/** Where the reader was. The character at `top` stands `offset` pixels below the editor's upper edge. */
export type Place = { anchor: number; head: number; top: number; offset: number; left: number; previewTop: number };

const NO_PLACE: Place = { anchor: 0, head: 0, top: 0, offset: 0, left: 0, previewTop: 0 };

const places = savedStores("file-place", NO_PLACE);

export const placeOf = (task: string, path: string): Store<Place> => places(`${task}:${path}`);

export function amend<Value>(store: Store<Value>, change: Partial<Value>): void {
  store.set({ ...store.get(), ...change });
}

function including(list: string[], ...more: string[]): string[] {
  return [...new Set([...list, ...more])];
}

export function setMember(task: string, list: "sources" | "expanded", path: string, isMember: boolean): void {
  const desk = deskOf(task);
  const others = desk.get()[list].filter((other) => other !== path);
  amend(desk, { [list]: isMember ? [...others, path] : others });
}

/** Unfolds the tree down to `path`. */
export function reveal(task: string, path: string): void {
  const desk = deskOf(task);
  if (!path.startsWith("/")) amend(desk, { expanded: including(desk.get().expanded, ...ancestorsOf(path)) });
}

export function openTab(task: string, path: string): void {
  const desk = deskOf(task);
  if (desk.get().current === path) return;
  amend(desk, { tabs: including(desk.get().tabs, path), current: path });
  reveal(task, path);
}

/** Drops their drafts too. A neighbour takes the current one's place. */
export function closeTabs(task: string, closes: (tab: string) => boolean): void {
  const desk = deskOf(task);
  const { tabs, current, sources } = desk.get();
  const stays = (tab: string): boolean => !closes(tab);
  for (const tab of tabs.filter(closes)) {
    placeOf(task, tab).set(NO_PLACE);
    draftOf(task, tab).set(undefined);
  }
  const next = tabs.slice(tabs.indexOf(current ?? "")).find(stays) ?? tabs.findLast(stays) ?? null;
  amend(desk, { tabs: tabs.filter(stays), sources: sources.filter(stays), current: next });
}
