import type { Locator, Page } from "playwright-core";
import { vi } from "vitest";
import type { Install } from "../support/install.ts";
import { field } from "./app.ts";

/** Lets a whole frame pass, with its resize, scroll and media events and all that was put off until it. */
export function nextFrame(page: Page): Promise<void> {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done()))));
}

/** `page.keyboard` waits for nothing, and an element can be drawn before it takes the focus. */
export function untilFocused(element: Locator): Promise<void> {
  return element.and(element.page().locator(":focus")).waitFor({ state: "attached" });
}

export function untilTerminalFocused(page: Page): Promise<void> {
  return untilFocused(page.locator(".xterm textarea"));
}

/** The composer is drawn before its models have been read. */
export function untilModelsListed(page: Page): Promise<void> {
  return field(page, "Model").getByRole("option").nth(1).waitFor({ state: "attached" });
}

/** Messages are indexed a little after they end, and a page does not repeat a search. */
export async function untilIndexed({ client, team }: Install, query: string): Promise<void> {
  const firstHit = async () => (await client.call("GET /teams/:team/search", { team, query: { query } })).hits[0];
  await vi.waitUntil(firstHit, { timeout: 30_000 });
}
