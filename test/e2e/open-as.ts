import type { BrowserContextOptions, Page } from "playwright-core";
import type { Colleague } from "../support/people.ts";
import type { App } from "./app.ts";

/** A window at `path`, signed in as somebody other than the operator. */
export async function openAs(app: App, person: Colleague, path: string, device?: BrowserContextOptions): Promise<Page> {
  const page = await app.newDevice(device);
  const code = new URL(await person.signInUrl()).hash.slice(1);
  await page.request.post("/api/v1/session", { data: { code }, failOnStatusCode: true });
  await page.goto(path);
  return page;
}
