import { createStore } from "../sync/store.ts";

/** True from when a person opens the pane until it has given them a shell. A pane that a reload restores starts none. */
export const shellWanted = createStore(false);

export function askForShell(): void {
  shellWanted.set(true);
}
