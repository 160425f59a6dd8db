import type { KeepFiles } from "../service-worker/messages.ts";
import { appearance } from "../settings/theme.ts";
import { outline, unread } from "../sync/team.ts";
import { watchRelease } from "./release.ts";
import { closeAlerts, registerWorker } from "./worker.ts";

/** index.html has a colour for each scheme. A chosen theme overrules the system's. */
function colourSystemBars(): void {
  const { theme } = appearance.get();
  for (const meta of document.querySelectorAll<HTMLMetaElement>("meta[data-scheme]")) {
    const { scheme } = meta.dataset;
    meta.media = theme === "system" ? `(prefers-color-scheme: ${scheme})` : theme === scheme ? "all" : "not all";
  }
}

function connectWorker(workers: ServiceWorkerContainer): void {
  const loaded: string[] = [];
  const handOver = (urls: string[]): void =>
    workers.controller?.postMessage({ type: "keep", urls } satisfies KeepFiles);
  // A file that was asked for before a worker took over can arrive after that.
  new PerformanceObserver((list) => {
    const urls = list.getEntries().flatMap(({ name }) => (name.includes("/assets/") ? name : []));
    if (urls.length > 0) handOver(urls);
    loaded.push(...urls);
  }).observe({ type: "resource", buffered: true });
  workers.addEventListener("controllerchange", () => handOver(loaded));
  // Without an outline, the edge has not said what is unread.
  unread.subscribe(() => outline.get() && void closeAlerts(unread.get()));

  // Not before the page has what it needs itself. The settings page says why, if it fails.
  const register = (): void => void registerWorker().catch(() => {});
  if (document.readyState === "complete") register();
  else addEventListener("load", register);
}

/** Makes the page behave as an installed app, as far as the browser and the address allow. */
export function startAsApp(): void {
  colourSystemBars();
  appearance.subscribe(colourSystemBars);
  watchRelease();
  if ("serviceWorker" in navigator) connectWorker(navigator.serviceWorker);
}
