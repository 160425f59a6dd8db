import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { language } from "../language/language.ts";
import { t } from "../language/text.ts";
import { describeSubscription } from "../service-worker/subscription.ts";
import { client } from "../sync/client.ts";
import { subscriber } from "./subscriber.ts";
import { closeAlerts, findWorker, registerWorker } from "./worker.ts";

function decodeKey(base64url: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(base64url.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
}

async function subscribeBrowser(key: Uint8Array<ArrayBuffer>): Promise<PushSubscription> {
  await registerWorker();
  const { pushManager } = await navigator.serviceWorker.ready;
  const existing = await pushManager.getSubscription();
  const existingKey = existing?.options.applicationServerKey;
  // One made for an earlier install at this address has another key, and stands in the way of a new one.
  if (existingKey && new Uint8Array(existingKey).join() !== key.join()) await existing.unsubscribe();
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
}

async function unsubscribeBrowser(): Promise<void> {
  await (await (await findWorker())?.pushManager.getSubscription())?.unsubscribe();
  subscriber.set({});
  await closeAlerts();
}

/** Needs the permission to have been granted. */
export async function turnOn(person: string): Promise<void> {
  const { publicKey } = await client.call("GET /push/key", {});
  const subscription = await subscribeBrowser(decodeKey(publicKey)).catch((error: unknown) => {
    throw new SlipwayError(
      "push_failed",
      t("This browser could not subscribe ({cause}).", { cause: messageOf(error) }),
      t("Check that its push service is switched on, and that this is not a private window."),
    );
  });
  await client.call("PUT /push/subscription", { body: { ...describeSubscription(subscription), language } });
  subscriber.set({ person });
}

export async function turnOff(): Promise<void> {
  await client.call("DELETE /push/subscription", {});
  await unsubscribeBrowser();
}

/** Runs at each start, since the endpoint, the session and the language can each have changed. */
export function renew(person: string): Promise<void> {
  if (subscriber.get().person !== person) return unsubscribeBrowser();
  return Notification.permission === "granted" ? turnOn(person) : turnOff();
}
