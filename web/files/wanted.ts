import { createStore } from "../sync/store.ts";

/** True from when a person asks for the file search until the panel, whose code may still be loading, has shown it. */
export const fileSearchWanted = createStore(false);

export function askForFileSearch(): void {
  fileSearchWanted.set(true);
}
