export function registerWorker(): Promise<ServiceWorkerRegistration> {
  return navigator.serviceWorker.register("/service-worker.js");
}

/** A page on plain http has no service worker, and a browser can forbid them. */
export async function findWorker(): Promise<ServiceWorkerRegistration | undefined> {
  return navigator.serviceWorker?.getRegistration().catch(() => undefined);
}

/** Closes this device's notifications, except those of the given tasks. */
export async function closeAlerts(tasks?: ReadonlySet<string>): Promise<void> {
  // In a tab of Safari on iOS, a worker has no notifications at all.
  for (const alert of (await (await findWorker())?.getNotifications?.()) ?? [])
    if (!tasks?.has(alert.tag)) alert.close();
}
