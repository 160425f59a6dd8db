import { PREFIX, writeSaved } from "../sync/saved.ts";
import { rememberedAccount } from "./remembered-account.ts";
import { lastVisit } from "./visit.ts";

/** The device's preferences are nobody's work, and each letter of the outbox waits for its own author. */
const STAYS = /:(device|app)$|^[^:]+:(pane|outbox):/;

function eraseWork(): void {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX) && !STAYS.test(key));
  for (const key of keys) writeSaved(key, null);
}

/** Somebody else has signed in here. Erases what the last person left, and loads the page afresh. */
export function handOver(person: string): Promise<never> {
  // Another tab may have done it already, and the drafts are then the newcomer's.
  if (lastVisit.get().person === person) location.reload();
  else {
    rememberedAccount.set({});
    eraseWork();
    // The page may save more before it goes.
    addEventListener("pagehide", eraseWork);
    indexedDB.deleteDatabase("slipway-uploads");
    // Every tab reloads on hearing of this, and so does this one.
    lastVisit.set({ person });
  }
  return new Promise(() => {});
}
