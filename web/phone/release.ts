import { onReturn } from "../sync/sockets.ts";
import { createStore } from "../sync/store.ts";
import { offline } from "../sync/team.ts";
import { findWorker } from "./worker.ts";

/** The edge serves a newer release than the one that this page runs. */
export const isOutdated = createStore(false);

/** Their names change with the content of any script that they can load. */
function scriptsOf(page: Document): string {
  return Array.from(page.querySelectorAll('script[src^="/assets/"]'), (script) => script.getAttribute("src")).join();
}

async function compare(): Promise<void> {
  const response = await fetch("/", { cache: "no-cache" });
  const newest = scriptsOf(new DOMParser().parseFromString(await response.text(), "text/html"));
  if (!response.ok || !newest || newest === scriptsOf(document)) return;
  isOutdated.set(true);
  await (await findWorker())?.update();
}

/** An installed app can stay open for weeks. It moves to a new release with the next page that a person opens. */
export function watchRelease(): void {
  // A failure means that the edge is away, and its return brings another check.
  const check = (): void => void compare().catch(() => {});
  onReturn(check);
  offline.subscribe(() => offline.get() || check());
  addEventListener("vite:preloadError", check);
  navigator.serviceWorker?.addEventListener("controllerchange", check);

  let path = location.pathname;
  // wouter announces its navigations with events of these names.
  for (const event of ["pushState", "replaceState", "popstate"]) {
    addEventListener(event, () => {
      if (isOutdated.get() && location.pathname !== path) location.reload();
      path = location.pathname;
    });
  }
}
