import fs from "node:fs";
import http from "node:http";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { gate, say } from "../../runner/scripted/steps.ts";
import { signIn } from "../support/browser.ts";
import { firstRequestOf } from "../support/extensions.ts";
import { Remote } from "../support/git.ts";
import { appFiles, callOn } from "../support/mcp-apps.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { DrivenTask } from "../support/task.ts";
import { App, button, choose, DESKTOP, expectText, PHONE, region } from "./app.ts";
import { inspect } from "./inspection.ts";

const app = new App({ args: ["--sleep-after", "2"] });
const environments: Record<string, string> = {};

let connections = 0;
const mock = http.createServer((_, response) => response.end()).on("connection", () => connections++);
let mockUrl: string;

beforeAll(async () => {
  mockUrl = `http://127.0.0.1:${await listenOnLoopback(mock)}`;
  const publishing = Object.entries(appFiles).map(async ([name, files]) => {
    environments[name] = await app.install.publish(new Remote({ ...files(), "out/summary.md": "All green.\n" }));
  });
  await Promise.all(publishing);
});
afterAll(() => void mock.close());

function windowOf(page: Page, title: string): { box: Locator; inside: FrameLocator; asks: Locator } {
  const box = region(page, `App: ${title}`);
  return { box, inside: box.frameLocator("iframe").frameLocator("iframe"), asks: region(box, "The app asks") };
}

const composer = (page: Page): Locator => page.locator("main textarea");

async function puppet(steps = [callOn("stage", "puppet")], open = (path: string) => app.open(path)) {
  const task = await DrivenTask.run(app.install, environments.stage, [...steps, say("Shown.")]);
  const page = await open(`/tasks/${task.id}`);
  const parts = windowOf(page, "Puppet");
  const ready = () => parts.inside.getByText("Ready").waitFor();
  await ready();
  /** Runs a script as the app's own. */
  const run = async (script: string) => {
    const body = await parts.inside.locator("body").elementHandle();
    return (await body.ownerFrame()).evaluate(script);
  };
  return { task, page, run, ready, ...parts };
}

test("the official example keeps its state in every mode, and acts only as the person allows", async () => {
  const task = await DrivenTask.run(app.install, environments.clock, [callOn("clock", "get_time"), say("It is late.")]);
  const page = await app.open(`/tasks/${task.id}`);
  const { box, inside, asks } = windowOf(page, "Get Time App");
  const time = inside.locator("#server-time");
  await expectText(time, /^\d{4}-/);
  const first = await time.textContent();
  const { prompt } = app.install.model.script([say("I heard the app.")]);
  await inside.locator("#message-text").fill(prompt);

  for (const mode of ["Full screen", "Picture in picture", "Pin to the right", "Show in the conversation"]) {
    const before = await box.boundingBox();
    await button(box, mode).click();
    await expect.poll(() => box.boundingBox()).not.toEqual(before);
    expect(await inside.locator("#message-text").inputValue()).toBe(prompt);
  }

  await button(inside, "Get Server Time").click();
  await expectText(asks, /call this tool.*get-time/);
  await inspect(page, "app-asks");
  expect(await time.textContent()).toBe(first);
  await button(asks, "Allow").click();
  await expect.poll(() => time.textContent()).toMatch(new RegExp(`^(?!${first})\\d{4}-`));
  await inside.locator("#link-url").fill(`${mockUrl}/declined`);
  await page.setViewportSize({ ...DESKTOP.viewport, height: 500 });
  await button(inside, "Open Link").click();
  await expectText(asks, `${mockUrl}/declined`);
  await expect.poll(async () => (await asks.boundingBox()).y).toBeGreaterThan(0);
  await page.setViewportSize(DESKTOP.viewport);
  await button(asks, "Decline").click();
  await button(inside, "Send Message").click();
  await button(asks, "Allow").click();
  await page.getByText("I heard the app.").waitFor();
  await expectText(
    region(page, "Conversation"),
    /App's tool callget-timeallowed by.*App's link.*declined by.*App's message/s,
  );
  expect(page.context().pages()).toEqual([page]);

  // It stays between the rows around it as they scroll and grow.
  const gapBelow = async (): Promise<number> => {
    const [own, next] = [await box.boundingBox(), await page.getByText("It is late.").boundingBox()];
    return Math.round(next.y - own.y - own.height);
  };
  const gap = await gapBelow();
  expect(gap).toBeGreaterThan(0);
  await region(page, "Conversation").evaluate((scroller) => scroller.scrollTo(0, 0));
  await button(page, /^Worked for/)
    .first()
    .click();
  await page.getByText("clock.get-time").waitFor();
  await expect.poll(gapBelow).toBe(gap);
  await button(page, /^App's tool call/).click();
  await inspect(page, "app-log");
});

test("the progress example opens by itself, updates in place, and returns after a reload of a sleeping task", async () => {
  const report = (percent: number, statuses: string[], artifacts: string[] = []) =>
    callOn("progress", "report", {
      title: "Release 2.4",
      percent,
      stages: ["Build", "Test", "Package"].map((name, index) => ({ name, status: statuses[index] })),
      metrics: [
        { name: "Tests passed", value: String(percent * 4) },
        { name: "Coverage", value: "91%" },
        { name: "Bundle", value: "182 kB" },
      ],
      artifacts,
    });
  const [begun, halfway] = [gate(), gate()];
  const task = await DrivenTask.start(app.install, environments.progress, [
    ...[begun, report(20, ["running", "waiting", "waiting"])],
    ...[halfway, report(75, ["done", "done", "running"], ["out/summary.md"]), say("Nearly there.")],
  ]);
  const page = await app.open(`/tasks/${task.id}`);
  const { box, inside, asks } = windowOf(page, "Progress");
  await composer(page).click();
  begun.release();
  await expectText(inside.locator("output"), "20%");
  await inside.locator("body").evaluate((body) => body.setAttribute("data-run", "first"));
  halfway.release();
  await expectText(inside.locator("[data-run=first] output"), "75%");
  expect(await composer(page).evaluate((field) => field === document.activeElement)).toBe(true);
  await task.ended();
  await inspect(page, "app-pinned");
  await page.getByRole("separator", { name: "Resize the app" }).hover();
  const wide = await box.boundingBox();
  await page.mouse.down();
  await expect
    .poll(async () => {
      await page.mouse.move(wide.x + 60, 400);
      return (await box.boundingBox()).width;
    })
    .toBeLessThan(wide.width);
  await page.mouse.up();
  const pinned = await box.boundingBox();
  await button(box, "Full screen").click();
  await page.keyboard.press("Escape");
  await expect.poll(() => box.boundingBox()).toEqual(pinned);
  await button(box, "Full screen").click();
  await inside.locator("output").click();
  await page.keyboard.press("Escape");
  await expect.poll(() => box.boundingBox()).toEqual(pinned);

  const phone = await app.open(`/tasks/${task.id}`, PHONE);
  const small = windowOf(phone, "Progress");
  await expectText(small.inside.locator("output"), "75%");
  await phone.getByText("Nearly there.").click();
  await inspect(phone, "app-inline");
  await button(small.box, "Picture in picture").click();
  await button(small.inside, "Download out/summary.md").click();
  await small.asks.waitFor();
  await inspect(phone, "app-floating");
  await phone.close();

  // Its row leaves the screen, and after a reload is not even loaded.
  await button(box, "Show in the conversation").click();
  const noted = gate();
  await task.send([...Array.from({ length: 150 }, (_, index) => say(`Note ${index}.`)), noted]);
  await box.waitFor({ state: "hidden" });
  noted.release();
  await choose(page, "Show an app", "Progress");
  await expectText(inside.locator("[data-run=first] output"), "75%");
  await button(box, "Full screen").click();
  await task.until(({ awake }) => !awake);
  await page.reload();
  await expectText(inside.locator("output"), "75%");
  expect(await box.boundingBox()).toMatchObject(DESKTOP.viewport);
  await page.keyboard.type("1");
  expect(await composer(page).inputValue()).toBe("");
  expect((await task.call("GET")).awake).toBe(false);

  await button(inside, "Download out/summary.md").click();
  await expectText(asks, "summary.md (11 bytes)");
  const [download] = await Promise.all([page.waitForEvent("download"), button(asks, "Allow").click()]);
  expect(fs.readFileSync(await download.path(), "utf8")).toBe("All green.\n");

  await button(box, "Close the app").click();
  await task.play(report(100, ["done", "done", "done"]), say("Released."));
  await page.reload();
  await button(page, "Show it here").waitFor();
  expect(await box.count()).toBe(0);
  await button(page, "Show it here").click();
  await expectText(inside.locator("output"), "100%");
});

test("an app learns its surroundings, reads unasked, gives context if it may, and cannot take the keyboard", async () => {
  const { task, page, box, inside, asks, run } = await puppet();
  const context = "Object.assign({}, ...heard.map((each) => each.hostContext ?? each.params))";
  expect(await run(context)).toMatchObject({ theme: "light", locale: "en-US", displayMode: "inline" });
  await page.emulateMedia({ colorScheme: "dark" });
  await button(inside, "Grow").click();
  await expect
    .poll(() => run(context))
    .toMatchObject({ theme: "dark", displayMode: "fullscreen", containerDimensions: { width: 1440 } });
  await expectText(box, "It gets no network, though it asks for https://api.example.test.");

  expect(await run(`ask("tools/call", { name: "count" })`)).toHaveProperty("result.content");
  expect(await run(`ask("resources/list")`)).toHaveProperty("result.resources.0.name", "Plain");
  expect(await run(`ask("ui/open-link", { url: "javascript:0" })`)).toHaveProperty("error");
  const telling = run(`ask("ui/update-model-context", { structuredContent: { chosenRow: 1 } })`);
  await Promise.all([telling, button(asks, "Always for this app").click()]);
  await run(`Promise.all(
    Array.from({ length: 30 }, (_, row) => ask("ui/update-model-context", { structuredContent: { chosenRow: row } })),
  )`);
  expect(firstRequestOf(await task.play(say("Seen."))).match(/chosenRow\W+\d+/g)).toEqual(['chosenRow\\":29']);

  const write = `{ name: "write", arguments: { text: "Seen" + "\\n".repeat(30) + "Unseen" } }`;
  await run(`send({ id: 900, method: "tools/call", params: ${write} })`);
  await expectText(asks, "There is more.");
  expect(await run(`ask("tools/call", ${write})`)).toHaveProperty("result.isError", true);
  await run(`send({ method: "notifications/cancelled", params: { requestId: 900 } })`);
  await asks.waitFor({ state: "detached" });

  await button(box, "Close the app").click();
  await composer(page).click();
  await task.play(callOn("stage", "thief"), say("Shown."));
  await expectText(region(page, "App: Thief"), "It kept taking the keyboard.");
  await page.keyboard.type("Mine");
  expect(await composer(page).inputValue()).toBe("Mine");
});

test("an app that reaches out, floods, hangs or never starts is contained", async () => {
  // `App` would stop requests itself, and fail on the policy's refusals. Here only the product stands in the way.
  const unwatched = async (path: string): Promise<Page> => {
    const browser = (await app.newDevice()).context().browser();
    const page = await (await browser.newContext({ ...DESKTOP, baseURL: app.install.url })).newPage();
    await signIn(page, app.install);
    await page.goto(path);
    return page;
  };
  const { task, page, box, run, ready } = await puppet([callOn("stage", "mute"), callOn("stage", "puppet")], unwatched);
  const reaches = [`fetch("${mockUrl}")`, `open("${mockUrl}").name`, `top.location = "${mockUrl}"`];
  for (const reach of [...reaches, "document.cookie", "localStorage.length", "top.document.title"])
    await expect(run(reach)).rejects.toThrow(/SecurityError|TypeError/);
  expect(connections).toBe(0);

  await button(box, "Show in the conversation").click();
  await run(`send({ method: "ui/notifications/size-changed", params: { height: 1e9 } })`);
  await expect.poll(async () => (await box.locator("iframe").boundingBox()).height).toBe(630);

  for (const [script, reason] of [
    [`for (let i = 0; i < 500; i++) send({ method: "ping" })`, "It sent too many messages."],
    [`for (let i = 0; i < 500; i++) top.postMessage(i, "*")`, "It sent too many messages."],
    [`send({ method: "ping", params: { pad: "x".repeat(2e6) } })`, "It sent a message that is too large."],
    [`for (let i = 0; i < 9; i++) ask("ui/open-link", { url: "${mockUrl}" })`, "It asked for too much at once."],
  ]) {
    await run(`setTimeout(() => { ${script} })`);
    await expectText(box.getByRole("status"), reason);
    await button(box, "Restart the app").click();
    await ready();
  }

  await run("setTimeout(() => { for (;;); })");
  await composer(page).fill("Still here");
  // A second window finds it as a reload would after the first had frozen.
  const second = await page.context().newPage();
  await second.goto(`/tasks/${task.id}`);
  await expectText(region(second, "App: Puppet"), "the browser stopped while it ran");
  await expectText(box, "It stopped answering.");
  await expectText(region(page, "App: Mute"), "It did not start.");
  await inspect(page, "app-stopped");
  await button(box, "Restart the app").click();
  await ready();
  await page.context().close();
});
