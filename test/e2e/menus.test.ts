import type { Locator, Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { call, gate, hang, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { DrivenTask } from "../support/task.ts";
import { App, button, DESKTOP, expectStatus, expectText, field, PHONE, region, turn } from "./app.ts";
import { skillFile } from "./composing.ts";
import { inspect } from "./inspection.ts";
import { untilFocused, untilModelsListed } from "./waiting.ts";

const app = new App();
const HOSTILE = "docs/<img src=x onerror=alert(1)> 说明.md";
let environment: string;

beforeAll(async () => {
  const files = { "src/alpha.ts": "a\n", "src/alphabet.ts": "b\n", "src/omega.ts": "o\n", [HOSTILE]: "h\n" };
  const skills = { ...skillFile("home-page", "Writes a home page."), ...skillFile("日本語", "Writes Japanese.") };
  environment = await app.install.publish(new Remote({ ...files, ...skills }));
});

const option = (page: Page, name: string | RegExp): Locator => page.getByRole("listbox").getByRole("option", { name });
const active = (page: Page): Locator => page.getByRole("listbox").getByRole("option", { selected: true });

/** Holds back the requests that match until the returned function is called. */
async function holdBack(page: Page, url: string | RegExp): Promise<() => void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  await page.route(url, (route) => promise.then(() => route.continue()));
  return resolve;
}

test("files and skills chosen by keyboard become chips, reach Codex, and link from the conversation", async () => {
  const page = await app.open("/new", { ...DESKTOP, serviceWorkers: "block" });
  const script = app.install.model.script([say("Read them.")]);
  const prompt = field(page, "Prompt");
  const releaseCode = await holdBack(page, /assets\/suggestions/);
  await prompt.fill(`${script.prompt} `);
  await page.keyboard.type("@omega\n");
  releaseCode();
  await button(page, "Remove src/omega.ts").waitFor();

  await page.keyboard.type("@alpha");
  await expectText(active(page), /^alpha\.ts/);
  await page.keyboard.press("ArrowDown");
  await expectText(active(page), /^alphabet\.ts/);
  expect(await prompt.getAttribute("aria-activedescendant")).toBe(await active(page).getAttribute("id"));
  await inspect(page, "file-menu");
  await page.keyboard.press("Tab");
  await page.keyboard.type("$home\n");
  await button(page, "Remove home-page").waitFor();
  await button(page, "Remove src/omega.ts").click();
  await page.reload();
  expect(await prompt.inputValue()).toBe(`${script.prompt} @src/alphabet.ts $home-page `);
  await untilFocused(prompt);

  await page.keyboard.press("Enter");
  await expectText(turn(page, 1), "Read them.");
  const given = JSON.stringify(script.requests[0]?.body);
  expect(given).toContain("The steps of home-page.");
  expect(given).not.toContain("omega");
  const link = turn(page, 1).getByRole("link", { name: "alphabet.ts", exact: true });
  expect(await link.getAttribute("href")).toContain("file=src%2Falphabet.ts");
});

test("an open menu has the keys before a running turn does, and never gives a stale result", async () => {
  const task = await DrivenTask.start(app.install, environment, [hang()]);
  await task.until(({ base }) => base);
  const page = await app.open(`/tasks/${task.id}`);
  await field(page, "Follow-up").pressSequentially("@alpha");
  await expectText(active(page), "alpha.ts");
  const releaseSearch = await holdBack(page, /files\/search\?query=omega/);
  await field(page, "Follow-up").fill("@omega");
  await page.keyboard.press("Enter");
  await option(page, "alphabet.ts").click({ force: true });
  expect(await button(page, /^Remove/).count()).toBe(0);
  releaseSearch();
  await expect.poll(() => field(page, "Follow-up").inputValue()).toBe("@src/omega.ts ");

  await page.keyboard.type("@alpha");
  await active(page).waitFor();
  await page.keyboard.press("Escape");
  await page.keyboard.type("b");
  expect(await page.getByRole("listbox").count()).toBe(0);
  await page.keyboard.press("Tab");
  await expectText(region(page, "Queued messages"), "@src/omega.ts @alphabomega.ts");

  const ordinary = ["Write to alpha@omega.ts", "It costs $5", "echo $HOME", "/usr/bin", "/tmp", "Ask @nobody-at-all"];
  for (const text of ordinary) {
    await page.keyboard.type(text);
    await page.keyboard.press("Tab");
    await expectText(region(page, "Queued messages"), text);
  }
  const { queue } = await task.call("POST /stop");
  expect(queue.map(({ prompt, references, steer }) => [prompt, references?.length ?? 0, steer])).toEqual([
    ["@src/omega.ts @alphab", 1, false],
    ...ordinary.map((text) => [text, 0, false]),
  ]);
});

test("commands change settings and act on the task, and one that is unavailable says why", async () => {
  const task = await DrivenTask.start(app.install, environment, [hang()]);
  await task.until(({ status }) => status === "running");
  const page = await app.open(`/tasks/${task.id}`);
  const text = field(page, "Follow-up");
  await untilModelsListed(page);
  await text.pressSequentially("/");
  await option(page, "/plan").waitFor();
  await inspect(page, "command-menu");
  expect(await option(page, /./).allTextContents()).not.toContainEqual(expect.stringContaining("does not offer"));
  await page.keyboard.type("compact\n");
  await expectText(active(page), "Wait for the turn to end.");
  expect(await text.inputValue()).toBe("/compact");

  await text.clear();
  await page.keyboard.type("/perm\nread\n/effort high\n/plan a better cache\n");
  // Each is a request of its own, and they arrive in any order.
  const settings = async () => (await task.call("GET")).settings;
  await expect.poll(settings).toMatchObject({ plan: true, effort: "high", permissions: { sandbox: "read-only" } });
  expect(await text.inputValue()).toBe("a better cache");

  await text.clear();
  await page.keyboard.type("/stop\n");
  await expectStatus(page, "Interrupted");
  await page.keyboard.type("/rename\n");
  await field(page, "Title").fill("Renamed by command");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Renamed by command" }).waitFor();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.type("/export\n")]);
  expect(download.suggestedFilename()).toMatch(/\.md$/);
  await page.keyboard.type("/diff\n");
  await page.waitForURL(/panel=changes/);
  await text.pressSequentially("/new\n");
  await field(page, "Prompt").pressSequentially("/fork");
  await expectText(active(page), "The task has not been started yet.");
  expect(await task.call("GET")).toMatchObject({ queue: [], turn: { number: 1 } });
});

test("on a phone one button opens the menus above the keyboard, and a file's name stays text", async () => {
  const task = await DrivenTask.start(app.install, environment, [hang()]);
  await task.until(({ base }) => base);
  const page = await app.open(`/tasks/${task.id}`, { ...PHONE, viewport: { width: 390, height: 450 } });
  await field(page, "Follow-up").fill("Read ");
  await button(page, "Files, skills and commands").tap();
  await button(page, "Close the suggestions").waitFor();
  await page.keyboard.insertText("说明");
  await option(page, "<img src=x").tap();
  await button(page, "Files, skills and commands").tap();
  await button(page, "Commands").tap();
  await option(page, "/plan").waitFor();
  await inspect(page, "command-menu");
  await button(page, "Skills").tap();
  await option(page, "home-page").tap();
  await expect.poll(() => field(page, "Follow-up").inputValue()).toBe(`Read @${HOSTILE} $home-page `);
  await inspect(page, "reference-chips");

  await button(page, "Queue").tap();
  await expectText(region(page, "Queued messages"), "说明.md+1");
  await inspect(page, "queued-references");
  expect((await task.call("POST /stop")).queue[0].references).toMatchObject([{ path: HOSTILE }, { name: "home-page" }]);
});

/** Composes 日本語 and confirms it with `key`: once as Chromium does, and once in Safari's order. */
async function compose(target: Locator, key: "Enter" | "Tab", before = ""): Promise<void> {
  const page = target.page();
  const input = await page.context().newCDPSession(page);
  const press = (windowsVirtualKeyCode: number) =>
    input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key, windowsVirtualKeyCode });
  for (const order of ["Chromium", "Safari"]) {
    await target.fill(before);
    await input.send("Input.imeSetComposition", { text: "日本語", selectionStart: 3, selectionEnd: 3 });
    if (before === "$") await expectText(active(page), "日本語");
    if (order === "Chromium") await target.dispatchEvent("keydown", { key, isComposing: true });
    await input.send("Input.insertText", { text: "日本語" });
    if (order === "Safari" && key === "Enter") await press(229);
    if (order === "Safari" && key === "Tab") await target.dispatchEvent("keydown", { key, keyCode: 229 });
    expect(await target.inputValue()).toBe(`${before}日本語`);
  }
}

test("a key that confirms a composition sends, steers, queues, selects and answers nothing", async () => {
  const busy = gate();
  const questions = [
    { id: "tongue", header: "Tongue", question: "Which?", options: [{ label: "A", description: "a" }] },
  ];
  const script = app.install.model.script([call("request_user_input", { questions }), busy]);
  const page = await app.open("/new");
  const sent: string[] = [];
  page.on("request", (request) => request.method() === "POST" && sent.push(request.url().split("/").at(-1) ?? ""));
  await button(page, "Plan mode").click();
  await compose(field(page, "Prompt"), "Enter", `${script.prompt} `);
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("second line\n");
  await expectText(turn(page, 1), "日本語\nsecond line");

  await compose(field(page, "Which?: your own answer"), "Enter");
  await page.keyboard.press("Enter");
  await busy.reached;
  expect(script.outputs[0]).toContain("日本語");

  const text = field(page, "Follow-up");
  for (const key of ["Enter", "Tab"] as const) {
    await compose(text, key, "$");
    expect(await button(page, "Remove 日本語").count()).toBe(0);
    await compose(text, key);
  }
  await page.keyboard.press("Enter");
  await expectText(region(page, "Queued messages"), /^日本語On its way$/);
  expect(sent).toEqual(["tasks", "answer", "messages"]);
  await button(page, "Stop").click();
  await expectStatus(page, "Interrupted");
});
