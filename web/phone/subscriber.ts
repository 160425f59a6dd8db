import { savedStores } from "../sync/saved.ts";
import { closeAlerts } from "./worker.ts";

/** The person who has turned notifications on in this browser. */
export const subscriber = savedStores<{ person?: string }>("notifications", {})("device");

/** Keeps this browser's notifications in step with who is signed in. */
export async function alertsFor(person: string | null): Promise<void> {
  if (subscriber.get().person === undefined) return;
  if (person === null) return closeAlerts();
  await (await import("./subscription.ts")).renew(person);
}
