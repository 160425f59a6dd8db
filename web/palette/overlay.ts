import { createStore } from "../sync/store.ts";

export type Overlay = "commands" | "files" | "shortcuts";

/** What lies over the page: the palette, the palette as a file finder, or the list of shortcuts. */
export const overlay = createStore<Overlay | undefined>(undefined);

/** The task whose page is open. Only an awake one's files are searched unasked, since a search wakes it. */
export const paletteTask = createStore<{ id: string; awake: boolean } | undefined>(undefined);

/** The field that takes what is typed while the palette's code is on its way. */
export const standIn: { current: HTMLInputElement | null } = { current: null };
