import type { Locator, Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { LATEST_WORDS, LONG_TURNS, seedLongTask, seedTasks } from "../bench/fixtures/history.ts";
import { App, button, DESKTOP, field, PHONE, turn } from "./app.ts";
import { conversationOf } from "./places.ts";

const app = new App();
let long: string;

beforeAll(async () => {
  await seedTasks(app.install, 4999);
  long = await seedLongTask(app.install);
}, 240_000);

test.each([
  ["a desk", DESKTOP],
  ["a phone", PHONE],
])("on %s, 5,000 tasks load as they are scrolled to, and nothing asks for the stopped runner", async (_, size) => {
  const page = await app.open("/api/v1/account", size);
  const requests: URL[] = [];
  page.on("request", (request) => requests.push(new URL(request.url())));
  const olderPages = (): URL[] => requests.filter(({ searchParams }) => searchParams.has("cursor"));
  await page.goto("/");
  if (size === PHONE) await button(page, "Menu").click();
  const list = page.getByRole("navigation", { name: "Tasks" });
  const rows = list.locator('a[href^="/tasks/"]');
  await list.getByRole("link", { name: "A long task" }).waitFor();
  expect(await rows.count()).toBeLessThan(50);
  expect(olderPages()).toEqual([]);

  const oldestShown = async (): Promise<number> => {
    await rows.last().evaluate((row) => row.scrollIntoView());
    return Number((await rows.last().textContent())?.match(/Case(\d+)End/)?.[1]);
  };
  await expect.poll(oldestShown).toBeLessThan(4850);
  expect(await rows.count()).toBeLessThan(50);
  expect(olderPages().length).toBeLessThan(10);

  await page.goto(`/tasks/${long}`);
  await turn(page, LONG_TURNS).getByText(LATEST_WORDS).waitFor();
  const composer = page.getByRole("main").locator("textarea");
  await composer.pressSequentially("Go on");
  expect(await composer.inputValue()).toBe("Go on");
  expect(requests.filter(({ pathname }) => /^\/api\/.*\/(files|skills|terminals)/.test(pathname))).toEqual([]);
  const { client, team } = app.install;
  const task = await client.call("GET /teams/:team/tasks/:task", { team, task: long });
  expect(task).toMatchObject({ status: "idle", awake: false });
});

/** Milliseconds from asking for the page until `sight` is seen. */
async function timeToOpen(page: Page, path: string, sight: Locator, menu?: Locator): Promise<number> {
  await page.goto(path, { waitUntil: "commit" });
  await menu?.dispatchEvent("click");
  await sight.waitFor();
  return page.evaluate(() => performance.now());
}

/** Milliseconds from the key's event until the frame after it is drawn. */
async function timeToType(composer: Locator): Promise<number> {
  const timing = await composer.evaluateHandle((text) => ({
    drawn: new Promise<number>((resolve) => {
      const time = ({ timeStamp }: Event) =>
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
      text.addEventListener("keydown", time, { once: true });
    }),
  }));
  await composer.press("a");
  return timing.evaluate(({ drawn }) => drawn);
}

// Other tests share the machine and can only add time, so each is tried until it is met. The benchmark has the medians.
test("a phone opens the list and the latest turn within a second each, types within 50 ms, and scrolls back", async () => {
  const page = await app.open("/api/v1/account", PHONE);
  const row = page.getByRole("navigation", { name: "Tasks" }).getByRole("link", { name: "A long task" });
  await expect.poll(() => timeToOpen(page, "/", row, button(page, "Menu"))).toBeLessThan(1000);
  const latest = turn(page, LONG_TURNS).getByText(LATEST_WORDS);
  await expect.poll(() => timeToOpen(page, `/tasks/${long}`, latest)).toBeLessThan(1000);

  async function slowestOfFiveKeys(): Promise<number> {
    const times = [];
    while (times.length < 5) times.push(await timeToType(field(page, "Follow-up")));
    return Math.max(...times);
  }
  await expect.poll(slowestOfFiveKeys).toBeLessThan(50);
  expect(await field(page, "Follow-up").inputValue()).toMatch(/^a{5,}$/);

  async function oldestTurnShown(): Promise<number> {
    await page.mouse.wheel(0, -800);
    return Number((await page.getByRole("article").first().getAttribute("aria-label"))?.replace("Turn ", ""));
  }
  await conversationOf(page).hover();
  await expect.poll(oldestTurnShown).toBeLessThan(LONG_TURNS - 10);
  const { client, team } = app.install;
  const task = await client.call("GET /teams/:team/tasks/:task", { team, task: long });
  expect(task).toMatchObject({ status: "idle", awake: false });
});
