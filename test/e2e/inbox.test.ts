import type { Locator, Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { gate, patch, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import type { DrivenTask } from "../support/task.ts";
import { App, button, choose, expectStatus, expectText, PHONE, region } from "./app.ts";
import { inspect } from "./inspection.ts";
import { sidebarRow, startTitled } from "./sidebar.ts";

const app = new App();
let environment: string;
let asking: DrivenTask;

beforeAll(async () => {
  const { install } = app;
  environment = await install.publish(new Remote({ "a.txt": "a\n" }), { name: "shop" });
  const change = patch("*** Add File: b.txt\n+bee");
  asking = await startTitled(install, "Add the basket", [change], {
    environment,
    settings: { permissions: "read-only" },
  });
  await asking.request();
  await (await startTitled(install, "Port the checkout", [], { environment, branch: "missing" })).ended();
  await (await startTitled(install, "Fix the rounding", [change, say("Fixed.")], { environment })).ended();
});

function item(page: Page, title: string): Locator {
  return page.getByRole("main").getByRole("listitem").filter({ hasText: title });
}

function expectUnread(page: Page, titles: string[]): Promise<void> {
  const unread = page.getByRole("main").getByRole("link", { name: /^Unread/ });
  return expect.poll(() => unread.allTextContents()).toEqual(titles.map((title) => expect.stringContaining(title)));
}

test("the inbox sorts by what needs me, and marks follow me to another device", async () => {
  const [desk, phone] = await Promise.all([app.open("/inbox"), app.open("/inbox", PHONE)]);
  await expectText(desk.getByRole("main"), /Waiting for an answer1Add the basket.*Failed1Port.*Ready for review1Fix/);
  await expectText(region(phone, "Failed"), "missing");
  await button(item(phone, "Port the checkout"), "Mark as read").tap();
  await expectUnread(desk, ["Add the basket", "Fix the rounding"]);
  for (const page of [desk, phone]) await inspect(page, "inbox");

  await button(desk, "Mark all as read").click();
  await expectUnread(phone, []);
  await choose(phone, "Inbox actions", "Mark all as unread");
  await sidebarRow(desk, "Port the checkout").getByRole("img", { name: "Unread" }).waitFor();

  await item(phone, "Add the basket").getByRole("link").tap();
  await expectText(region(phone, "Request"), "b.txt");
  expect(new URL(phone.url()).searchParams.get("request")).toBe((await asking.request())?.id);
  await expectUnread(desk, ["Port the checkout", "Fix the rounding"]);
});

test("the keyboard alone works through the inbox, where a question stays until it is answered", async () => {
  const { client, team } = app.install;
  await client.call("PUT /teams/:team/inbox", { team, body: { mark: "unread" } });
  const page = await app.open("/inbox");
  await item(page, "Add the basket").locator("a:focus").waitFor();
  for (const key of ["e", "u", "j", "e"]) await page.keyboard.press(key);
  await region(page, "Failed").waitFor({ state: "detached" });
  await expectUnread(page, ["Fix the rounding"]);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Fix the rounding" }).waitFor();

  await page.goBack();
  await choose(page, "Inbox actions", "Mark all as done");
  await region(page, "Ready for review").waitFor({ state: "detached" });
  await expectText(region(page, "Waiting for an answer"), "Add the basket");
  await asking.call("POST /stop");
  await page.getByText("Nothing needs you").waitFor();
});

test("a task is read only while its page has the focus, even if the team's socket is silent", async () => {
  const { client, team } = app.install;
  await client.call("PUT /teams/:team/inbox", { team, body: { mark: "read" } });
  const ending = gate();
  const task = await startTitled(app.install, "Watched", [ending, say("Done.")], { environment });
  const [inbox, page] = await Promise.all([app.open("/inbox"), app.open("/icon.svg")]);
  await page.routeWebSocket(/teams\/\w+\/socket/, () => {});
  // Under automation every window has the focus.
  await page.addInitScript(() => Object.assign(document, { hasFocus: () => false }));
  await page.goto(`/tasks/${task.id}`);
  await expectStatus(page, "Working");
  ending.release();
  await expectStatus(page, "Completed");
  await expectUnread(inbox, ["Watched"]);

  await page.evaluate(() => {
    Object.assign(document, { hasFocus: () => true });
    dispatchEvent(new Event("focus"));
  });
  await expectUnread(inbox, []);

  const marks: unknown[] = [];
  page.on("request", (request) => request.url().includes("/inbox/") && marks.push(request.postDataJSON()));
  await app.install.followUp(task.id, [say("Again.")]);
  const { attention } = await task.until(({ attention }) => attention);
  await expect.poll(() => marks).toContainEqual({ mark: "read", since: attention?.since });
});

test("an open menu keeps its rows while the task behind it comes to need someone", async () => {
  const working = gate();
  const task = await startTitled(app.install, "Steady rows", [working, say("Done.")], { environment });
  const page = await app.open(`/tasks/${task.id}`);
  await working.reached;
  await button(page, "Task actions").click();
  const rows = page.locator(":popover-open").getByRole("button");
  const count = await rows.count();

  working.release();
  await expectStatus(page, "Completed");
  expect(await rows.count()).toBe(count);
  await page.keyboard.press("Escape");
  await button(page, "Task actions").click();
  await expect.poll(() => rows.count()).toBe(count + 1);
});
