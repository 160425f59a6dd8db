import type { Page, Worker } from "playwright-core";
import { expect } from "vitest";
import type { Alert } from "../../protocol/push.ts";
import type { Mailbox } from "../support/push-service.ts";

/** A real subscription would call the browser maker's service, so this gives the mailbox's in its place. */
export async function scriptSubscriptions(page: Page, next: () => Mailbox): Promise<void> {
  await page.context().grantPermissions(["notifications"]);
  await page.context().exposeFunction("subscribeAtService", (key: number[]) => {
    const mailbox = next();
    mailbox.serverKey = Buffer.from(key).toString("base64url");
    return mailbox.subscription;
  });
  await page.context().addInitScript(() => {
    PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
      const subscription = await window.subscribeAtService([...applicationServerKey]);
      return { endpoint: subscription.endpoint, toJSON: () => subscription };
    };
  });
}

/** Waits until the service worker is in charge of the page. */
export async function workerOf(page: Page): Promise<Worker> {
  await expect.poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe("activated");
  return page.context().serviceWorkers().at(-1);
}

export function notifications(page: Page): Promise<{ title: string; body: string }[]> {
  return page.evaluate(async () => {
    const shown = await (await navigator.serviceWorker.ready).getNotifications();
    return shown.map(({ title, body }) => ({ title, body }));
  });
}

/** Hands the worker a message, as the browser does once it has decrypted one, and waits for the notification. */
export async function deliver(page: Page, alert: Alert): Promise<void> {
  const session = await page.context().newCDPSession(page);
  const registered = new Promise<string>((resolve) =>
    session.on(
      "ServiceWorker.workerRegistrationUpdated",
      ({ registrations: [first] }) => first && resolve(first.registrationId),
    ),
  );
  await session.send("ServiceWorker.enable");
  const message = { origin: new URL(page.url()).origin, registrationId: await registered, data: JSON.stringify(alert) };
  // Chromium can lose a notification that is listed while it is being shown, so this waits for the worker first.
  const worker = await workerOf(page);
  await worker.evaluate(() => {
    self.shown = new Promise((resolve) => {
      self.registration.showNotification = (...what) =>
        ServiceWorkerRegistration.prototype.showNotification.apply(self.registration, what).then(resolve);
    });
  });
  await session.send("ServiceWorker.deliverPushMessage", message);
  await worker.evaluate(() => self.shown);
  await expect.poll(() => notifications(page)).toContainEqual({ title: alert.title, body: alert.body });
  await session.detach();
}

/**
 * Clicks the notification, and gives the address of the window that the worker opens, if any. No real click can be made,
 * and without one a worker may neither focus nor open a window.
 */
export function clickNotification(worker: Worker): Promise<string | undefined> {
  return worker.evaluate(async () => {
    let opened: string | undefined;
    let handled: Promise<unknown>;
    WindowClient.prototype.focus = async () => ({});
    self.clients.openWindow = async (href) => {
      opened = href;
    };
    const [notification] = await self.registration.getNotifications();
    if (!notification) throw new Error("There is no notification to click.");
    const click = new NotificationEvent("notificationclick", { notification });
    click.waitUntil = (work) => {
      handled = work;
    };
    self.dispatchEvent(click);
    await handled;
    return opened;
  });
}
