import { Client } from "../../protocol/client.ts";
import type { Alert } from "../../protocol/push.ts";
import icon from "../public/icons/192.png";
import badge from "./badge.png";
import type { OpenAddress } from "./messages.ts";
import { describeSubscription } from "./subscription.ts";

declare const self: ServiceWorkerGlobalScope;

/** Always shows something: Safari ends a subscription whose messages do not. */
export async function showAlert(alert: Alert): Promise<void> {
  const { title, body, language, tag, since } = alert;
  const [shown] = await self.registration.getNotifications({ tag });
  const options = {
    body,
    tag,
    lang: language,
    data: alert,
    timestamp: since,
    icon,
    badge,
    // A message that was delivered twice makes its sound once.
    renotify: shown?.data.since !== since,
  };
  await self.registration.showNotification(title, options);
}

/** Prefers a window that shows the task already, and then the one that was used last. */
export async function openAlert(notification: Notification): Promise<void> {
  const { href }: Alert = notification.data;
  notification.close();
  const pathOf = (url: string): string => new URL(url, location.href).pathname;
  const windows = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const apps = windows.filter(({ frameType, url }) => frameType === "top-level" && !/^\/api\/|\./.test(pathOf(url)));
  const chosen = apps.find(({ url }) => pathOf(url) === pathOf(href)) ?? apps[0];
  // Loading the address anew would cost the page what it has in hand.
  chosen?.postMessage({ type: "open", href } satisfies OpenAddress);
  const focused = await chosen?.focus().catch(() => undefined);
  if (!focused) await self.clients.openWindow(href);
}

/** The browser has replaced or ended a subscription. If this fails, the app's next start renews it. */
export async function renewSubscription(change: PushSubscriptionChangeEvent): Promise<void> {
  const options = change.oldSubscription?.options;
  const renewed = change.newSubscription ?? (options && (await self.registration.pushManager.subscribe(options)));
  if (!renewed) return;
  await new Client({ url: location.origin }).call("PUT /push/subscription", { body: describeSubscription(renewed) });
}
