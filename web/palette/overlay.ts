import { createStore } from "../sync/store.ts";

export type Overlay = "commands" | "files" | "shortcuts";

/** What lies over the page: the palette, the palette as a file finder, or the list of shortcuts. */
export const overlay = createStore<Overlay | undefined>(undefined);

/** The task whose page is open. Only an awake one's files are searched unasked, since a search wakes it. */
export const paletteTask = createStore<{ id: string; awake: boolean } | undefined>(undefined);

/** What is typed into the palette, and whether an Enter waits for its results. Both may come before its code has. */
export const typed = createStore({ text: "", entered: false });

overlay.subscribe(() => {
  if (overlay.get() === undefined) typed.set({ text: "", entered: false });
});
