import { useEffect, useState } from "react";
import { savedStores } from "../sync/saved.ts";

const runs = savedStores("framed-page", { isRunning: false });
/** These have run in this window, which evidently lives. */
const survived = new Set<string>();

/**
 * A framed page can hang or crash the browser's tab, and must then not start again by itself. Says whether this one is
 * held back for that, and gives the way to let it run.
 */
export function useHold(id: string): [isHeld: boolean, release: () => void] {
  const run = runs(id);
  const [isHeld, setHeld] = useState(run.get().isRunning && !survived.has(id));
  useEffect(() => {
    if (isHeld) return undefined;
    // A browser ends hidden tabs without a word, and a tab that hears that it is hidden has not hung.
    const note = (): void => run.set({ isRunning: !document.hidden });
    const end = (): void => run.set({ isRunning: false });
    const listening = new AbortController();
    survived.add(id);
    note();
    document.addEventListener("visibilitychange", note, { signal: listening.signal });
    addEventListener("pagehide", end, { signal: listening.signal });
    return () => {
      listening.abort();
      end();
    };
  }, [id, run, isHeld]);
  return [isHeld, () => setHeld(false)];
}
