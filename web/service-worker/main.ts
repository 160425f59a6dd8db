import { openAlert, renewSubscription, showAlert } from "./alerts.ts";
import type { KeepFiles } from "./messages.ts";
import { answer, dropOtherReleases, keepFiles, keepShell } from "./offline.ts";

declare const self: ServiceWorkerGlobalScope;

self.addEventListener("install", (event) => event.waitUntil(keepShell().then(() => self.skipWaiting())));
self.addEventListener("activate", (event) => event.waitUntil(dropOtherReleases().then(() => self.clients.claim())));
self.addEventListener("fetch", answer);
self.addEventListener("message", (event) => {
  const { urls }: KeepFiles = event.data;
  event.waitUntil(keepFiles(urls));
});

self.addEventListener("push", (event) => event.data && event.waitUntil(showAlert(event.data.json())));
self.addEventListener("notificationclick", (event) => event.waitUntil(openAlert(event.notification)));
self.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(renewSubscription(event)));
