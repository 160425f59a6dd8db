import type { Page } from "playwright-core";
import { expect } from "vitest";
import { workerOf } from "./alerts.ts";

export function keptPaths(page: Page): Promise<string[]> {
  return page.evaluate(async () => {
    const requests = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
    return requests.flat().map(({ url }) => new URL(url).pathname);
  });
}

export function loadedFiles(page: Page): Promise<string[]> {
  return page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .map(({ name }) => new URL(name).pathname)
      .filter((path) => path.startsWith("/assets/")),
  );
}

/** Waits until the worker has what the page has loaded, and then leaves it the only one to have that. */
export async function untilKept(page: Page): Promise<void> {
  await workerOf(page);
  await expect.poll(() => keptPaths(page)).toEqual(expect.arrayContaining(await loadedFiles(page)));
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");
}
