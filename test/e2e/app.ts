import type { Browser, BrowserContext, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { DESKTOP, launchBrowser, PHONE } from "../support/browser.ts";
import { type Install, type InstallOptions, startInstall } from "../support/install.ts";
import { type Colleague, Visitor } from "../support/people.ts";

export { DESKTOP, PHONE };

/** An install, and a browser to visit it with. */
export class App {
  #running: { install: Install; browser: Browser } | undefined;
  readonly #contexts: BrowserContext[] = [];
  /** Uncaught errors, breaches of the Content-Security-Policy, and requests to anywhere else. */
  readonly #faults: string[] = [];

  /** Ties itself to the test file: every test ends with its windows closed, and fails on any fault in them. */
  constructor(options: InstallOptions = {}, browserFlags: string[] = []) {
    beforeAll(async () => {
      const [install, browser] = await Promise.all([startInstall(options), launchBrowser(...browserFlags)]);
      this.#running = { install, browser };
    });
    afterEach(async () => {
      await Promise.all(this.#contexts.splice(0).map((context) => context.close()));
      expect(this.#faults.splice(0)).toEqual([]);
    });
    afterAll(async () => {
      await this.#running?.browser.close();
      await this.#running?.install.close();
    });
  }

  get #started(): { install: Install; browser: Browser } {
    if (!this.#running) throw new Error("The install has not started.");
    return this.#running;
  }

  get install(): Install {
    return this.#started.install;
  }

  /** A window on a new device, where nobody is signed in. It may reach the install and `otherOrigins`. */
  async newDevice(options: BrowserContextOptions = DESKTOP, otherOrigins: string[] = []): Promise<Page> {
    // Spinners and sliding dialogs cost most of a window's processor time.
    const settings = { reducedMotion: "reduce", ...options, baseURL: this.install.url } as const;
    const context = await this.#started.browser.newContext(settings);
    this.#contexts.push(context);
    context.setDefaultTimeout(30_000);
    context.on("weberror", (error) => this.#faults.push(String(error.error().stack)));
    context.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) this.#faults.push(message.text());
    });
    await context.route(
      (url) => url.origin !== this.install.url && !otherOrigins.includes(url.origin),
      (route) => {
        this.#faults.push(`Requested ${route.request().url()}`);
        return route.abort();
      },
    );
    return context.newPage();
  }

  /** A window at `path`, in which the operator is signed in. */
  open(path: string, options?: BrowserContextOptions): Promise<Page> {
    return this.openAs({ signInUrl: () => this.install.newSignInUrl() }, path, options);
  }

  async openAs(person: Pick<Colleague, "signInUrl">, path: string, options?: BrowserContextOptions): Promise<Page> {
    const page = await this.newDevice(options);
    const data = { code: new URL(await person.signInUrl()).hash.slice(1) };
    // A file may open more windows in a minute than one address may sign in.
    const headers = { "x-forwarded-for": new Visitor(this.install).address };
    await page.request.post("/api/v1/session", { data, headers, failOnStatusCode: true });
    await page.goto(path);
    return page;
  }

  async taskCount(): Promise<number> {
    const { client, team } = this.install;
    return (await client.call("GET /teams/:team/tasks", { team, query: { limit: 500 } })).tasks.length;
  }
}

export function button(scope: Page | Locator, name: string | RegExp): Locator {
  return scope.getByRole("button", { name, exact: true });
}

export function field(scope: Page | Locator, name: string): Locator {
  return scope.getByLabel(name, { exact: true });
}

export function heading(scope: Page | Locator, name: string): Locator {
  return scope.getByRole("heading", { name, exact: true });
}

export function item(scope: Page | Locator, name: string | RegExp): Locator {
  return scope.getByRole("listitem", { name, exact: true });
}

export function region(scope: Page | Locator, name: string): Locator {
  return scope.getByRole("region", { name, exact: true });
}

/** Chooses an item of the menu that `menu` names. */
export async function choose(page: Page, menu: string | RegExp, entry: string): Promise<void> {
  await button(page, menu).click();
  await button(page.locator(":popover-open"), entry).click();
}

export function turn(page: Page, number: number): Locator {
  return page.getByRole("article", { name: `Turn ${number}`, exact: true });
}

/** Waits until the element's text holds `text`, and reports what it held if it never does. */
export function expectText(element: Locator, text: string | RegExp): Promise<void> {
  return expect.poll(async () => (await element.allTextContents()).join("\n")).toMatch(text);
}

export function expectStatus(page: Page, status: string): Promise<void> {
  return page.locator("main header").getByRole("img", { name: status, exact: true }).waitFor();
}

/** Shows a tab of the task's side panel, as a person would at any size, and gives its content. */
export async function openPanel(page: Page, name: string): Promise<Locator> {
  const tabs = page.getByRole("tablist", { name: "Side panel" });
  if (!new URL(page.url()).searchParams.has("panel")) await button(page, "Details").click();
  await tabs.getByRole("tab", { name }).click();
  return page.getByRole("tabpanel", { name, exact: true });
}
