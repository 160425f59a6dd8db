import type { Locator, Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { call, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { App, button, expectStatus, expectText, field, PHONE, region, turn } from "./app.ts";
import { inspect } from "./inspection.ts";
import { untilFocused, untilIndexed, untilTerminalFocused } from "./waiting.ts";

const app = new App();
let environment: string;

beforeAll(async () => {
  environment = await app.install.publish(new Remote({ "src/shopping-cart.js": "export const total = 0;\n" }));
});

const hasFocus = (element: Locator): Promise<boolean> => element.evaluate((own) => own === document.activeElement);
const palette = (page: Page): Locator => page.getByRole("dialog", { name: "Search and commands" });
const chosen = (page: Page): Locator => palette(page).getByRole("option", { selected: true });

/** Presses `key` until the element has the focus. */
async function reach(element: Locator, key = "Tab"): Promise<void> {
  for (let presses = 0; presses < 40 && !(await hasFocus(element)); presses++) await element.page().keyboard.press(key);
  expect(await hasFocus(element)).toBe(true);
}

async function ask(page: Page, keys: string, text: string): Promise<void> {
  await page.keyboard.press(keys);
  await palette(page).locator("input:focus").waitFor();
  await page.keyboard.type(text);
}

test("a task is started, followed, approved and reviewed by keyboard alone", async () => {
  const script = app.install.model.script([
    call("exec_command", { cmd: "echo bee > b.txt", sandbox_permissions: "require_escalated", justification: "Why" }),
    say("Written."),
  ]);
  const page = await app.open("/environments");
  const { keyboard } = page;
  await page.getByRole("link", { name: environment }).waitFor();
  await keyboard.press("Tab");
  expect(await hasFocus(page.getByRole("link", { name: "Skip to the content" }))).toBe(true);
  await keyboard.press("Enter");
  expect(await hasFocus(page.getByRole("main"))).toBe(true);

  await keyboard.press("c");
  await reach(field(page, "Permissions"));
  await keyboard.type("Ask");
  await reach(field(page, "Prompt"), "Shift+Tab");
  await keyboard.insertText(script.prompt);
  await keyboard.press("Enter");

  await expectStatus(page, "Needs you");
  await expect.poll(() => hasFocus(field(page, "Follow-up"))).toBe(true);
  await reach(button(region(page, "Request"), "Approve"), "Shift+Tab");
  await keyboard.press("Enter");
  await expectText(turn(page, 1), /Written\..*1 file changed/s);

  await keyboard.press("Alt+2");
  await expectText(page.getByRole("tabpanel", { name: "Changes" }), /b\.txt.*bee/s);
  await reach(page.getByRole("tab", { name: "Changes" }), "F6");
  await keyboard.press("End");
  for (const _ of ["background", "agents", "approvals"]) await keyboard.press("ArrowLeft");
  await expectText(page.getByRole("tabpanel", { name: "Approvals" }), "chose “Approve”");
  await keyboard.press("Control+Alt+b");
  await expect.poll(() => hasFocus(field(page, "Follow-up"))).toBe(true);

  // In a field, a plain key is text.
  await keyboard.type("gi?c");
  expect(await field(page, "Follow-up").inputValue()).toBe("gi?c");
  await keyboard.press("Shift+F6");
  await keyboard.type("gi");
  await page.waitForURL("/inbox");
});

test("what is typed before the palette's code has come is kept", async () => {
  const page = await app.open("/settings");
  await field(page, "Language").waitFor();
  const typed = Promise.withResolvers();
  await page.context().route(/\/palette-[^/]*\.js$/, (route) => typed.promise.then(() => route.continue()));
  await ask(page, "Control+k", "hist");
  typed.resolve();
  const input = palette(page).getByRole("combobox");
  await input.waitFor();
  await page.keyboard.type("ory");
  expect(await input.inputValue()).toBe("history");
});

test("an Enter that comes before the palette's code takes the best result", async () => {
  const page = await app.open("/settings");
  await field(page, "Language").waitFor();
  const entered = Promise.withResolvers();
  await page.context().route(/\/palette-[^/]*\.js$/, (route) => entered.promise.then(() => route.continue()));
  await ask(page, "Control+k", "history");
  await page.keyboard.press("Enter");
  entered.resolve();
  await page.waitForURL("/history");
  await ask(page, "Control+k", "");
  expect(await palette(page).getByRole("combobox").inputValue()).toBe("");
});

test("the palette runs actions and finds tasks, messages and files", async () => {
  const { id } = await app.install.runTask(environment, [say("The zeppelin has landed.")]);
  await app.install.client.call("PATCH /teams/:team/tasks/:task", {
    team: app.install.team,
    task: id,
    body: { title: "Moor the airship" },
  });
  const page = await app.open("/settings");
  await page.getByRole("link", { name: "Moor the airship" }).waitFor();
  await ask(page, "Control+k", "airsh");
  await page.keyboard.press("Enter");
  await page.waitForURL(`/tasks/${id}`);
  await untilFocused(field(page, "Follow-up"));

  await ask(page, "Control+k", "");
  await inspect(page, "palette");
  await page.keyboard.type("theme");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await expectText(chosen(page), "Theme: Dark");
  const input = palette(page).getByRole("combobox");
  expect(await input.getAttribute("aria-activedescendant")).toBe(await chosen(page).getAttribute("id"));
  await input.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await input.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  expect(await page.locator("html").getAttribute("data-theme")).toBe("system");
  await page.keyboard.press("Enter");
  expect(await page.locator("html").getAttribute("data-theme")).toBe("dark");
  expect(await hasFocus(field(page, "Follow-up"))).toBe(true);

  await untilIndexed(app.install, "zeppelin");
  // Enter does not wait for the results, and still takes the best of them.
  await ask(page, "Control+k", "zeppel");
  await page.keyboard.press("Enter");
  await page.waitForURL(/entry=\d+/);
  await ask(page, "Control+p", "shcart");
  await page.keyboard.press("Enter");
  await expectText(page.getByRole("tabpanel", { name: "Files" }), "export const total");

  const phone = await app.open("/inbox", PHONE);
  await button(phone, "Search").tap();
  await palette(phone).getByRole("combobox").fill("zeppelin");
  await expectText(chosen(phone), "has landed");
  await inspect(phone, "palette");
  await chosen(phone).tap();
  await expectText(turn(phone, 1), "has landed");
});

test("the shortcut sheet lists the page's keys, and a terminal keeps its own", async () => {
  const { id } = await app.install.runTask(environment, [say("Ready.")]);
  const page = await app.open(`/tasks/${id}`);
  await field(page, "Follow-up").press("Control+/");
  const sheet = page.getByRole("dialog", { name: "Keyboard shortcuts" });
  await expectText(
    sheet,
    /Go to a fileCtrlP.*InboxGthenI.*Show or hide the terminal.*Queue for after the running turnTab/,
  );
  await inspect(page, "shortcuts");
  await page.keyboard.press("Escape");
  await sheet.waitFor({ state: "detached" });

  await page.keyboard.press("Control+j");
  const terminal = region(page, "Terminal");
  await expectText(terminal, /[$#]\s/);
  await untilTerminalFocused(page);
  // The shell moves back a letter, and deletes the rest of the line.
  await page.keyboard.type("echo $((6 * 7))0");
  for (const keys of ["Control+b", "Control+k", "Enter"]) await page.keyboard.press(keys);
  await expectText(terminal, /42(?!0)/);
  expect(await palette(page).count()).toBe(0);
  expect(await button(page, "Sidebar").getAttribute("aria-expanded")).toBe("true");
});
