import type { Locator, Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { gate, hang, run, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { DrivenTask } from "../support/task.ts";
import { App, button, DESKTOP, expectStatus, expectText, field, openPanel, PHONE, region, turn } from "./app.ts";
import { inspect } from "./inspection.ts";
import { untilModelsListed, untilTerminalFocused } from "./waiting.ts";

const app = new App();
let environment: string;
let address: string;
let other: string;

beforeAll(async () => {
  environment = await app.install.publish(new Remote({ "a.txt": "a\n" }));
  other = `/tasks/${(await app.install.runTask(environment, [say("Nothing to do.")])).id}`;
  address = `/tasks/${(await app.install.runTask(environment, [run("echo bee > b.txt"), say("Written.")])).id}`;
});

const splitter = (page: Page, name: string): Locator => page.getByRole("separator", { name: `Resize the ${name}` });

function sizeOf(handle: Locator): Promise<number> {
  return handle.evaluate(({ ariaOrientation, parentElement }) =>
    ariaOrientation === "vertical" ? parentElement.offsetWidth : parentElement.offsetHeight,
  );
}

async function drag(handle: Locator, right: number, down: number): Promise<void> {
  const { mouse } = handle.page();
  const { x, y, width, height } = await handle.boundingBox();
  await mouse.move(x + width / 2, y + height / 2);
  await mouse.down();
  await mouse.move(x + width / 2 + right, y + height / 2 + down, { steps: 3 });
  await mouse.up();
}

test("panes resize by pointer and keyboard, come back after a reload, and reset on a double click", async () => {
  const page = await app.open(address);
  await button(page, /^Changes/).click();
  await button(page, "Terminal").click();
  await untilTerminalFocused(page);
  const handles = ["sidebar", "panel", "terminal"].map((name) => splitter(page, name));
  const [sidebar, panel, terminal] = handles;
  const sizes = (): Promise<number[]> => Promise.all(handles.map(sizeOf));
  const initial = await sizes();
  await page.getByText("bee", { exact: true }).waitFor();
  await inspect(page, "panes");

  await drag(panel, 100, 0);
  await drag(terminal, 0, -60);
  await sidebar.press("ArrowRight");
  await sidebar.press("ArrowRight");
  const resized = [initial[0] + 32, initial[1] - 100, initial[2] + 60];
  await expect.poll(sizes).toEqual(resized);
  await expect.poll(() => sidebar.getAttribute("aria-valuenow")).toBe(String(resized[0]));
  await page.reload();
  await expect.poll(sizes).toEqual(resized);

  // A drag starts from the size that the edge has last measured.
  await expect.poll(() => panel.getAttribute("aria-valuenow")).toBe(String(resized[1]));
  await drag(panel, -2000, 0);
  expect((await field(page, "Follow-up").boundingBox()).width).toBeGreaterThan(280);
  for (const handle of handles) await handle.dblclick();
  await expect.poll(sizes).toEqual(initial);

  await button(page, "Sidebar").click();
  await page.goto(other);
  await page.getByText("Nothing to do.").waitFor();
  expect(await page.getByRole("separator", { name: "Resize" }).count()).toBe(0);
  await page.goto(address);
  await page.getByRole("tabpanel", { name: "Changes" }).waitFor();
  await terminal.waitFor();
});

test("the composer stays the same element, with its selection and the focus, whatever the panes do", async () => {
  const page = await app.open(address);
  await field(page, "Follow-up").fill("Half a thought");
  const composer = await field(page, "Follow-up").elementHandle();
  await composer.evaluate((area) => area.setSelectionRange(5, 6));
  const expectUntouched = (): Promise<void> =>
    expect
      .poll(() =>
        composer.evaluate((area) => [area === document.activeElement, area.selectionStart, area.selectionEnd]),
      )
      .toEqual([true, 5, 6]);

  await page.keyboard.press("Alt+2");
  await page.getByRole("tabpanel", { name: "Changes" }).waitFor();
  await drag(splitter(page, "panel"), 80, 0);
  await page.keyboard.press("Control+b");
  await splitter(page, "sidebar").waitFor({ state: "detached" });
  await expectUntouched();

  // A terminal that a person opens takes the focus, and gives it back.
  await page.keyboard.press("Control+`");
  await untilTerminalFocused(page);
  await page.keyboard.press("Control+`");
  await expectUntouched();

  await page.setViewportSize({ width: 900, height: 900 });
  await page.getByRole("dialog", { name: "Changes" }).waitFor();
  await page.keyboard.press("Escape");
  await expectUntouched();
  await page.setViewportSize(PHONE.viewport);
  await button(page, "Menu").waitFor();
  await expectUntouched();
  await page.setViewportSize(DESKTOP.viewport);
  await button(page, "Sidebar").waitFor();
  await expectUntouched();
});

test("streaming text renders neither the bar, the panel nor the composer again", async () => {
  const held = gate();
  const task = await DrivenTask.start(app.install, environment, [
    held,
    say(`${"word ".repeat(40)}end`, { deltas: 40, pauseAt: hang() }),
  ]);
  const page = await app.open(`/tasks/${task.id}?panel=summary`);
  await held.reached;
  await expectStatus(page, "Working");
  await button(page, "Compact").waitFor();
  await untilModelsListed(page);
  const parts = button(page, "Details").or(button(page, "Compact")).or(field(page, "Follow-up"));
  // React keeps on each element the props of its last render.
  const rendered = await page.evaluateHandle(
    (elements) => elements.map((element) => ({ element, props: undefined })),
    await parts.elementHandles(),
  );
  const renderedAgain = (): Promise<boolean[]> =>
    rendered.evaluate((all) =>
      all.map((part) => {
        const before = part.props;
        part.props = Object.entries(part.element).find(([key]) => key.startsWith("__reactProps"))[1];
        return part.props !== before;
      }),
    );
  await renderedAgain();

  held.release();
  await expectText(turn(page, 1), "word end");
  expect(await renderedAgain()).toEqual([false, false, false]);
  await task.call("POST /stop");
  await expectStatus(page, "Interrupted");
  expect(await renderedAgain()).toContain(true);
});

test("neither the conversation nor the composer waits for the task list, nor the socket for the page's code", async () => {
  const page = await app.open("/icon.svg", { ...DESKTOP, serviceWorkers: "block" });
  await page.routeWebSocket(/teams\/\w+\/socket$/, () => {});
  await page.goto("/");
  await field(page, "Prompt").waitFor();

  const opened = Promise.withResolvers<void>();
  await page.routeWebSocket(/tasks\/\w+\/socket/, (socket) => {
    socket.connectToServer();
    opened.resolve();
  });
  await page.route(/task-page.*\.js$/, (route) => opened.promise.then(() => route.continue()));
  await page.goto(address);
  await expectText(turn(page, 1), "Written.");
  await page.getByRole("navigation", { name: "Tasks" }).getByRole("status", { name: "Loading" }).waitFor();
});

test("a tablet and a small laptop fit the panel", async () => {
  for (const width of [800, 1120]) {
    const page = await app.open(`${address}?panel=changes`, { viewport: { width, height: 700 } });
    await expectText(page.getByRole("tabpanel"), "bee");
    await inspect(page, "panel");
  }
});

test("on a phone, every place and panel is reached from the bottom of the screen", async () => {
  const page = await app.open(address, PHONE);
  async function thumb(control: Locator): Promise<void> {
    await expect.poll(async () => (await control.boundingBox()).y).toBeGreaterThan(PHONE.viewport.height - 100);
    await control.tap();
  }
  await thumb(button(page, /^Changes/));
  await expectText(page.getByRole("dialog", { name: "Changes" }), "bee");
  for (const name of ["Approvals", "Sub-agents", "Background", "Summary"]) {
    await thumb(page.getByRole("tab", { name }));
    await page.getByRole("tabpanel", { name }).waitFor();
  }
  await thumb(button(page, "Close the panel"));
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await openPanel(page, "Files");
  await page.goBack();
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await thumb(page.getByRole("link", { name: /^Inbox/ }));
  await page.waitForURL("/inbox");
  await thumb(page.getByRole("link", { name: "New task" }));
  await field(page, "Prompt").waitFor();
  await thumb(button(page, "Menu"));
  await thumb(page.getByRole("link", { name: "Environments" }));
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.getByRole("heading", { name: "Environments" }).waitFor();

  await page.goto(address);
  await field(page, "Follow-up").waitFor();
  await thumb(button(page, "Menu"));
  await thumb(button(page.getByRole("dialog"), "Search"));
  await page.getByRole("option", { name: "Rename" }).tap();
  await thumb(button(page, "Cancel"));
  await thumb(button(page, "Terminal"));
  await page.getByRole("dialog", { name: "Terminal" }).waitFor();
  expect(await region(page, "Terminal").count()).toBe(0);
});

test("the guide keeps Send above a phone's keyboard", async () => {
  const page = await app.open("/guide", PHONE);
  await button(page, /Start your first task/).tap();
  await field(page, "Prompt").tap();
  await page.setViewportSize({ width: 390, height: 450 });
  const start = button(page, "Send");
  await expect.poll(() => start.evaluate((shown) => shown.getBoundingClientRect().bottom)).toBeLessThan(450);
});

test("a chosen theme holds before the app's code has come", async () => {
  const page = await app.open("/settings", { colorScheme: "light", serviceWorkers: "block" });
  await field(page, "Dark").check();
  await page.route(/assets\/.*\.js$/, (route) => route.abort());
  await page.reload();
  expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe("dark");
});
