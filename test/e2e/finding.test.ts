import fs from "node:fs";
import type { Locator, Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import type { DrivenTask } from "../support/task.ts";
import { App, button, choose, DESKTOP, expectText, field, PHONE } from "./app.ts";
import { inspect } from "./inspection.ts";
import { sidebar, sidebarRow, startTitled } from "./sidebar.ts";
import { untilIndexed } from "./waiting.ts";

const SEARCH = "Search titles and messages";

const app = new App();
let environment: string;
let talk: DrivenTask;

beforeAll(async () => {
  const { install } = app;
  const { client, team } = install;
  environment = await install.publish(new Remote({ "a.txt": "a\n" }), { name: "shop" });
  const project = await client.call("POST /teams/:team/projects", { team, body: { name: "Storefront" } });
  const answer = say("我们修复了缓存问题。The cause was in <b>parseInvoiceTotal</b>, which rounded twice.");
  talk = await startTitled(install, "Fix the invoice", [answer], { environment, project: project.id });
  await talk.ended();
  await install.followUp(talk.id, [say("A long remark.\n\n".repeat(80))]);
  await (await startTitled(install, "Port the checkout", [], { environment, branch: "missing" })).ended();
  await untilIndexed(install, "parseInvoiceTotal");
});

function rows(page: Page): Locator {
  return page.getByRole("main").getByRole("listitem");
}

function expectTitles(page: Page, titles: string[]): Promise<void> {
  return expect.poll(() => rows(page).locator(".truncate[title]").allTextContents()).toEqual(titles);
}

test.for([DESKTOP, PHONE])(
  "search finds a piece of an identifier and jumps to it, at $viewport.width px",
  async (device) => {
    const page = await app.open("/search", device);
    await field(page, SEARCH).pressSequentially("voice");
    await expect.poll(() => page.locator("mark").allTextContents()).toEqual(["voice", "voice"]);
    await expectText(rows(page).last(), "<b>parseInvoiceTotal</b>");
    await inspect(page, "search");

    await page.reload();
    await rows(page).last().getByRole("link").click();
    const hit = page.getByRole("article").getByText("which rounded twice");
    await expect.poll(async () => (await hit.boundingBox())?.y).toSatisfy((y) => y > 0 && y < device.viewport.height);
    await page.goBack();
    await field(page, SEARCH).fill("voice %20 a+b");
    await page.getByText("Nothing found").waitFor();
    expect(await field(page, SEARCH).inputValue()).toBe("voice %20 a+b");
  },
);

test("a Chinese word of two characters is found, and neither its spelling nor the confirming Enter counts", async () => {
  const page = await app.open("/search?query=invoice");
  await rows(page).first().waitFor();
  const asked: (string | null)[] = [];
  page.on("request", (request) => asked.push(new URL(request.url()).searchParams.get("query")));
  await field(page, SEARCH).dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await field(page, SEARCH).selectText();
  await page.clock.install();
  const input = await page.context().newCDPSession(page);
  await input.send("Input.imeSetComposition", { text: "huancun", selectionStart: 7, selectionEnd: 7 });
  await page.clock.runFor(1000);
  await input.send("Input.insertText", { text: "缓存" });
  await expect.poll(() => page.locator("mark").allTextContents()).toEqual(["缓存"]);
  expect(asked.filter(Boolean)).toEqual(["缓存"]);

  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.waitForURL(new RegExp(`/tasks/${talk.id}\\?entry=\\d+`));
});

test.for([DESKTOP, PHONE])(
  "history filters from its address, archives and restores, at $viewport.width px",
  async (device) => {
    const page = await app.open("/history", device);
    await field(page, "State").selectOption("Failed");
    await expectTitles(page, ["Port the checkout"]);
    await button(page, "Archive Port the checkout").click();
    await button(page, "Clear the filters").click();
    await field(page, "Environment").selectOption("shop");
    await field(page, "Last active").selectOption("Past day");
    await expectTitles(page, ["Port the checkout", "Fix the invoice"]);
    await button(page, "Restore Port the checkout").waitFor();
    await inspect(page, "history");

    await field(page, "Project or group").selectOption("Storefront");
    await expectTitles(page, ["Fix the invoice"]);
    await field(page, "Filter by title").fill("CHECK");
    await page.getByText("No task matches").waitFor();
    await field(page, "Project or group").selectOption("Any project");
    await field(page, "Archived").selectOption("Archived");
    await page.reload();
    expect(await field(page, "Filter by title").inputValue()).toBe("CHECK");
    await button(page, "Restore Port the checkout").click();
    await page.getByText("No task matches").waitFor();
  },
);

test("the task menu copies a link and the conversation, and exports it", async () => {
  const page = await app.open(`/tasks/${talk.id}`, { ...DESKTOP, permissions: ["clipboard-read", "clipboard-write"] });
  const copied = (): Promise<string> => page.evaluate(() => navigator.clipboard.readText());
  await choose(page, "Task actions", "Copy a link");
  await page.getByText("Copied the link").waitFor();
  expect(await copied()).toBe(page.url());
  await choose(page, "Task actions", "Copy as Markdown");
  await expect.poll(copied).toContain("rounded twice");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    choose(page, "Task actions", "Export as Markdown"),
  ]);
  expect(fs.readFileSync(await download.path(), "utf8")).toContain("rounded twice");
});

test("long lists are live, page as they scroll, and keep few rows in the document", async () => {
  const page = await app.open("/history");
  await rows(page).first().waitFor();
  const { client, team } = app.install;
  // An unknown branch ends each task before it needs Codex.
  for (let number = 1; number <= 60; number++) {
    const body = { environment, prompt: `Filler ${number}`, branch: "missing" };
    await client.call("POST /teams/:team/tasks", { team, body });
  }
  await sidebarRow(page, "Filler 60").getByRole("img", { name: "Failed" }).waitFor();

  await page.reload();
  for (const list of [sidebar(page), page.getByRole("main")]) {
    await list.getByRole("link", { name: "Filler 60" }).focus();
    await expect
      .poll(async () => {
        await page.keyboard.press("End");
        return list.getByRole("link", { name: "Port the checkout" }).count();
      })
      .toBe(1);
    expect(await list.getByRole("listitem").count()).toBeLessThan(45);
  }
});
