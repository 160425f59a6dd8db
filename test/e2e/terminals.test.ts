import type { Locator, Page, WebSocketRoute } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { WINDOW_BYTES } from "../../protocol/channel.ts";
import { hang, run, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { App, button, choose, DESKTOP, expectStatus, expectText, field, PHONE } from "./app.ts";
import { inspect } from "./inspection.ts";
import { untilTerminalFocused } from "./waiting.ts";

const app = new App();
let environment: string;

beforeAll(async () => {
  environment = await app.install.publish(new Remote({ "src/a.txt": "in src\n" }));
});

const rows = (page: Page): Locator => page.locator(".xterm-rows:visible > div");
const tabs = (page: Page): Locator => page.getByRole("tablist", { name: "Terminals" }).getByRole("tab");
const shows = (page: Page, text: string | RegExp): Promise<void> => expectText(rows(page), text);
const prompted = (page: Page): Promise<void> => shows(page, /[$#]\s*$/);

/** A new task's page, with the shell that one click gives. */
async function openShell(device = DESKTOP): Promise<{ page: Page; id: string }> {
  const { id } = await app.install.runTask(environment, [say("Ready.")]);
  const page = await app.open(`/tasks/${id}`, device);
  await button(page, "Terminal").click();
  await prompted(page);
  await untilTerminalFocused(page);
  return { page, id };
}

/** Clicks the first tab, whose terminal takes the focus once its code has come. */
async function enterTerminal(page: Page): Promise<void> {
  await tabs(page).first().click();
  await untilTerminalFocused(page);
}

async function startCustom(page: Page, fields: Record<string, string>, permissions = "Full access"): Promise<void> {
  await choose(page, "Terminal actions", "New terminal with options");
  const dialog = page.getByRole("dialog", { name: "New terminal" });
  for (const [name, value] of Object.entries(fields)) await field(dialog, name).fill(value);
  await field(dialog, "Permissions").selectOption({ label: permissions });
  await button(dialog, "Start").click();
}

test("one click gives a shell in colour that follows the pane's size and the theme, and the keyboard can leave", async () => {
  const { page } = await openShell();
  await page.keyboard.type("printf '\\e[38;2;0;90;0m%s\\e[0m <b>%s</b>\\n' green text; ls --color; stty size\n");
  await shows(page, /green <b>text<\/b>[\s\S]*\d+ \d+/);
  // xterm replaces a row's cells whenever it draws, so one is found and read in one step.
  const colourOf = (word: string) =>
    page.locator(".xterm-rows").evaluate((screen, text) => {
      const cell = [...screen.querySelectorAll("span")].find(({ textContent }) => textContent === text);
      return getComputedStyle(cell).color;
    }, word);
  expect(await colourOf("green")).toBe("rgb(0, 90, 0)");
  const light = await colourOf("src");
  await inspect(page, "terminal");
  await expect.poll(() => colourOf("src")).not.toBe(light);

  const before = await rows(page).count();
  await page.getByRole("separator", { name: /terminal/ }).press("End");
  await expect.poll(() => rows(page).count()).toBeGreaterThan(before);
  await enterTerminal(page);
  await page.keyboard.type("clear; stty size\n");
  await shows(page, new RegExp(`^${await rows(page).count()} \\d+`));

  await page.keyboard.press("Shift+Escape");
  expect(await page.locator(":focus").getAttribute("role")).toBe("tab");
  await page.keyboard.press("Delete");
  await button(page, "Open a shell").waitFor();
  await page.reload();
  await button(page, "Open a shell").waitFor();
});

test("output and process survive a reload, and a query in the replay is not answered again", async () => {
  const { page } = await openShell();
  await page.keyboard.type("printf '\\e[6n'; read -sd R; echo answered-$?; read -r; printf 'got [%q]' \"$REPLY\"\n");
  await shows(page, "answered-0");
  await page.reload();
  await shows(page, "answered-0");
  await enterTerminal(page);
  await page.keyboard.type("typed\n");
  await shows(page, "got [typed]");
});

test("a lost connection is said, and the output comes back once", async () => {
  const { page } = await openShell();
  const sockets: WebSocketRoute[] = [];
  let isAway = false;
  await page.routeWebSocket(/terminals/, (socket) =>
    isAway ? socket.close() : sockets.push(socket, socket.connectToServer()),
  );
  await page.reload();
  await enterTerminal(page);
  await page.keyboard.type("echo once-$?\n");
  await shows(page, "once-0");
  isAway = true;
  await Promise.all(sockets.map((socket) => socket.close()));
  const notice = page.getByText("What you type now is not sent.");
  await notice.waitFor();
  isAway = false;
  await notice.waitFor({ state: "detached" });
  await page.keyboard.type("echo again-$?\n");
  await shows(page, "again-0");
  expect(await rows(page).filter({ hasText: "once-0" }).count()).toBe(1);
});

test("`yes` leaves the page responsive, and Ctrl-C ends it", async () => {
  const { page } = await openShell();
  await page.keyboard.type("yes\n");
  await shows(page, /^(y\s+){5}/);
  await field(page, "Follow-up").pressSequentially("still typing");
  await enterTerminal(page);
  await page.keyboard.press("Control+c");
  await prompted(page);
  await page.keyboard.type("echo status-$?\n");
  await shows(page, "status-130");
});

test("output that xterm has not parsed is not acknowledged, so the program waits", async () => {
  const { page } = await openShell();
  let unacknowledged = 0;
  page.on("websocket", (socket) => {
    if (!socket.url().includes("/terminals/")) return;
    socket.on("framereceived", ({ payload }) => {
      if (typeof payload !== "string") unacknowledged += payload.length;
    });
    socket.on("framesent", ({ payload }) => {
      unacknowledged -= Number(String(payload).match(/"ack","bytes":(\d+)/)?.[1] ?? 0);
    });
  });
  await page.clock.install();
  await page.reload();
  await prompted(page);
  await enterTerminal(page);
  await page.keyboard.type("yes | head -c 2000000; echo end-$?");
  await shows(page, "echo end");
  // xterm parses on timers.
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 4000);
  await page.keyboard.press("Enter");
  await expect.poll(() => unacknowledged).toBeGreaterThanOrEqual(WINDOW_BYTES);
  await page.evaluate(() => fetch("/api/v1/account"));
  expect(unacknowledged).toBeGreaterThanOrEqual(WINDOW_BYTES);
  await page.clock.resume();
  await shows(page, "end-0");
});

test("the dialog chooses directory, program, variables, time limit and permissions; each tab says how it ended", async () => {
  const { page } = await openShell();
  await startCustom(page, { Variables: "oops" });
  await expectText(page.getByRole("alert"), "“oops” is not a variable.");
  await inspect(page, "terminal-dialog");
  await button(page, "Cancel").click();

  const Program = 'cat a.txt; echo "$WORD"; touch new.txt; exit 3';
  await startCustom(page, { Program, Directory: "src", Variables: "WORD=a b=c" }, "Read-only");
  await shows(page, /in src\s+a b=c\s+.*Read-only file system/);
  await page.getByText("Exited with status 3").waitFor();
  await startCustom(page, { Program: "sleep 600", "Time limit in minutes": "0.02" });
  await page.getByText("Stopped at its time limit").waitFor();

  await enterTerminal(page);
  await page.keyboard.type("echo last-$((6 * 7))\n");
  await shows(page, "last-42");
  await button(page, "Stop the terminal").click();
  await page.getByText("Stopped", { exact: true }).waitFor();
  await shows(page, "last-42");
  expect(await tabs(page).count()).toBe(3);
  await inspect(page, "terminal-ended");
});

test("a terminal shares the agent's files, and outlives Stop", async () => {
  const { page, id } = await openShell();
  const { prompt } = app.install.model.script([run("echo by-agent > note.txt"), hang()]);
  await app.install.client.call("POST /teams/:team/tasks/:task/messages", {
    team: app.install.team,
    task: id,
    body: { prompt },
  });
  await page.keyboard.type("until cat note.txt; do sleep 0.1; done 2>/dev/null\n");
  await shows(page, "by-agent");
  await button(page, "Stop").click();
  await expectStatus(page, "Interrupted");
  await enterTerminal(page);
  await page.keyboard.type("echo alive-$((1 + 1))\n");
  await shows(page, "alive-2");
});

test("on a phone a row of keys gives Esc, Tab, Ctrl and the arrows, and a finger scrolls", async () => {
  const { page } = await openShell(PHONE);
  const keys = page.getByRole("group", { name: "Terminal keys" });
  await page.keyboard.type("seq 200; echo ready-$?; cat -vT\n");
  await shows(page, "ready-0");
  for (const key of ["Esc", "Tab", "Up arrow", "Left arrow"]) await button(keys, key).tap();
  await page.keyboard.press("Enter");
  await shows(page, "^[^I^[[A^[[D");
  await button(keys, "Ctrl").tap();
  await page.keyboard.type("c");
  await prompted(page);
  await inspect(page, "terminal");
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText("echo 粘贴-$((2 * 4))"));
  await choose(page, "Terminal actions", "Paste");
  await shows(page, "echo 粘贴");
  await page.keyboard.press("Enter");
  await shows(page, "粘贴-8");

  const finger = await page.context().newCDPSession(page);
  await finger.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 200, y: 200 }] });
  await finger.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 200, y: 600 }] });
  await expectText(rows(page).last(), /^1\d\d/);
});

test("the files and a terminal's options fit a desktop and a phone in Chinese", async () => {
  const { id } = await app.install.runTask(environment, [say("Ready.")]);
  for (const device of [DESKTOP, PHONE]) {
    const page = await app.open(`/tasks/${id}?panel=files&file=src/a.txt`, { ...device, locale: "zh-CN" });
    await page.getByText("in src").waitFor();
    await button(page, "文件操作").click();
    await inspect(page, "files-chinese");
    await page.goto(`/tasks/${id}`);
    await button(page, "终端").click();
    await prompted(page);
    await choose(page, "终端操作", "新建自定义终端");
    await inspect(page, "terminal-chinese");
  }
});
