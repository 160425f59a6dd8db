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

test("a phone goes from the list to the latest turn, types, and scrolls back, while the runner sleeps", async () => {
  const page = await app.open("/", PHONE);
  await button(page, "Menu").tap();
  await page.getByRole("navigation", { name: "Tasks" }).getByRole("link", { name: "A long task" }).tap();
  await turn(page, LONG_TURNS).getByText(LATEST_WORDS).waitFor();
  await field(page, "Follow-up").pressSequentially("Go on");
  expect(await field(page, "Follow-up").inputValue()).toBe("Go on");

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
