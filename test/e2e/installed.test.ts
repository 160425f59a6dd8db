import http from "node:http";
import net from "node:net";
import type { Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { listen } from "../../runner/egress/loopback.fixture.ts";
import { patch, run, say } from "../../runner/scripted/steps.ts";
import { launchProfile } from "../support/browser.ts";
import { Remote } from "../support/git.ts";
import { MobileLink } from "../support/mobile-link.ts";
import { setVisible } from "../support/pocket.ts";
import { App, button, expectText, field, PHONE, region, turn } from "./app.ts";
import { inspect } from "./inspection.ts";
import { keptPaths, loadedFiles, untilKept } from "./kept-code.ts";

const app = new App();
let environment: string;
let task: string;

beforeAll(async () => {
  environment = await app.install.publish(new Remote({ "a.txt": "a\n" }));
  task = (await app.install.runTask(environment, [say("Done.")])).id;
});

/** The files that the worker means to keep beside a task's page. */
async function essentialsOf(page: Page, locale: string): Promise<string[]> {
  const worker = await (await page.request.get("/service-worker.js")).text();
  return JSON.parse(worker.match(`\\b${locale.slice(0, 2)}:(\\[.*?\\])`)[1]);
}

/** Stands before the install, and on `upgrade` serves its web app under new names, as another release would. */
async function upgradable(): Promise<{ url: string; upgrade(): void }> {
  let release = "";
  const renamed = (text: string): string =>
    text.replace(/[\w-]+-[\w-]{8}\.js\b/g, `${release}$&`).replace(/\bid:"(?=[0-9a-f]{16}")/, `$&${release}`);
  const server = http.createServer((request, response) => {
    const isGone = request.url.endsWith(".js") && request.url.startsWith("/assets/") && !request.url.includes(release);
    const { "accept-encoding": _, "if-none-match": __, ...headers } = request.headers;
    const address = app.install.url + (isGone ? "/" : request.url.replace("next.", ""));
    const upstream = http.request(address, { method: request.method, headers }, async (answer) => {
      const { "content-length": _, ...headers } = answer.headers;
      const body = Buffer.concat(await answer.toArray());
      const isCode = /html|javascript/.test(headers["content-type"]);
      response.writeHead(answer.statusCode, headers).end(isCode ? renamed(body.toString()) : body);
    });
    request.pipe(upstream.on("error", () => response.destroy()));
  });
  server.on("upgrade", ({ url, headers }, client) => {
    const edge = net.connect(Number(new URL(app.install.url).port), "127.0.0.1").on("error", () => client.destroy());
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    edge.write(`GET ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    client.pipe(edge).pipe(client);
  });
  return {
    url: `http://127.0.0.1:${await listen(server)}`,
    upgrade() {
      release = "next.";
    },
  };
}

test("Chromium finds the app installable, and the settings offer that", async () => {
  await using profile = await launchProfile();
  const page = await profile.newPage();
  await page.goto(await app.install.newSignInUrl());
  await page.waitForURL((url) => url.pathname === "/");
  await page.goto(`${app.install.url}/settings`);
  const session = await profile.newCDPSession(page);
  expect((await session.send("Page.getInstallabilityErrors")).installabilityErrors).toEqual([]);
  const { errors, data } = await session.send("Page.getAppManifest");
  expect(errors).toEqual([]);
  await button(page, "Install").waitFor();

  const appleTouch = await page.locator("link[rel=apple-touch-icon]").getAttribute("href");
  for (const { src, sizes } of [...JSON.parse(data).icons, { src: appleTouch, sizes: "180x180" }]) {
    const png = await (await page.request.get(app.install.url + src)).body();
    expect(`${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`).toBe(sizes);
  }

  const barColour = (): Promise<string> =>
    page
      .locator("meta[name=theme-color]")
      .evaluateAll((metas: HTMLMetaElement[]) => metas.find(({ media }) => matchMedia(media).matches).content);
  expect(await barColour()).toBe("#ffffff");
  await field(page, "Dark").check();
  expect(await barColour()).toBe("#141518");
});

test("with Slipway away the app opens with its drafts, sends once it is back, and forgets me on sign-out", async () => {
  const page = await app.open("/new", PHONE);
  const script = app.install.model.script([say("Sent at last.")]);
  await field(page, "Prompt").fill(script.prompt);
  await page.goto(`/tasks/${task}`);
  await field(page, "Follow-up").fill("A thought for later");
  await untilKept(page);
  const kept = await keptPaths(page);
  expect(kept.filter((path) => !path.startsWith("/assets/")).sort()).toEqual(["/", "/icon.svg", "/theme.js"]);
  expect(kept.filter((path) => /settings|terminal-pane|files-panel/.test(path))).toEqual([]);

  await app.install.stop();
  try {
    await page.reload();
    await page.getByText("Offline, and reconnecting").waitFor();
    expect(await field(page, "Follow-up").inputValue()).toBe("A thought for later");
    await inspect(page, "offline-task");
    await page.goto("/");
    await page.getByText("Offline, and reconnecting").waitFor();
    expect(await field(page, "Prompt").inputValue()).toBe(script.prompt);
    await button(page, "Send").tap();
    await expect.poll(() => field(page, "Prompt").inputValue()).toBe("");
    await page.reload();
    await expectText(region(page, "Waiting to be sent"), script.prompt);
    await inspect(page, "offline-start");
  } finally {
    await app.install.start();
  }
  await expect.poll(() => app.taskCount()).toBe(2);

  await page.goto("/settings/account");
  await page.route("**/api/v1/account", (route) => route.abort());
  await button(page, "Sign out").tap();
  await page.getByText("Slipway is out of reach").waitFor();
});

test.each([
  ["English", "en-US"],
  ["Chinese", "zh-CN"],
])("in %s, steps unfold and the app starts after the connection has gone on a first visit", async (_, locale) => {
  const edit = patch("*** Begin Patch\n*** Add File: days.txt\n+366 days\n*** End Patch");
  const { id } = await app.install.runTask(environment, [run("echo twenty-$((4 + 5))"), edit, say("Counted.")]);
  using link = await MobileLink.open(app.install.url);
  const page = await app.open(`/tasks/${id}`, { ...PHONE, locale, proxy: { server: link.server } });
  const article = page.getByRole("article");
  await expectText(article, "Counted.");
  await untilKept(page);
  await expect.poll(() => keptPaths(page)).toEqual(expect.arrayContaining(await essentialsOf(page, locale)));
  link.lose();

  await article.getByRole("button", { expanded: false }).first().tap();
  await article.getByRole("button", { name: "echo twenty-" }).tap();
  await article.getByText("twenty-9").waitFor();
  await article.getByRole("button", { name: "days.txt", expanded: false }).first().tap();
  await article.getByText("366 days").waitFor();
  await page.reload({ waitUntil: "commit" });
  await page.getByRole("link", { name: locale === "zh-CN" ? "收件箱" : "Inbox" }).waitFor();
});

test("on a link that carries nothing, the kept app opens", async () => {
  using link = await MobileLink.open(app.install.url);
  const page = await app.open("/new", { ...PHONE, proxy: { server: link.server } });
  await field(page, "Prompt").fill("Typed in a tunnel");
  await untilKept(page);
  link.lose();
  await page.reload({ waitUntil: "commit" });
  expect(await field(page, "Prompt").inputValue()).toBe("Typed in a tunnel");
});

test("an open app learns of a new release, moves to it with the next page, and keeps only that one", async () => {
  const front = await upgradable();
  using link = await MobileLink.open(front.url);
  const page = await app.open(`/tasks/${task}`, { proxy: { server: link.server } });
  await expectText(turn(page, 1), "Done.");
  await untilKept(page);
  const isOld = (path: string): boolean => /^\/assets\/(?!next\.).*\.js$/.test(path);

  front.upgrade();
  await setVisible(page, true);
  await page.getByText("Slipway has been updated.").waitFor();
  await inspect(page, "updated");
  await expect.poll(() => page.evaluate(() => caches.keys())).toEqual([expect.stringContaining("next.")]);
  expect((await keptPaths(page)).filter(isOld)).toEqual([]);
  // The next start may be offline, and then it cannot fetch what it needs to show a task.
  expect(await keptPaths(page)).toContainEqual(expect.stringContaining("next.task-page"));

  await Promise.all([page.waitForEvent("load"), page.getByRole("link", { name: "Settings" }).click()]);
  await field(page, "Dark").waitFor();
  expect((await loadedFiles(page)).filter(isOld)).toEqual([]);
  expect(await page.getByText("Slipway has been updated.").count()).toBe(0);
});

test("an installed app, which has no address bar, signs in by a pasted link", async () => {
  const page = await app.newDevice(PHONE);
  await page.addInitScript(() => {
    const real = matchMedia;
    window.matchMedia = (query) => real(query === "(display-mode: standalone)" ? "all" : query);
  });
  await page.goto("/");
  await field(page, "Paste a sign-in link").fill(await app.install.newSignInUrl());
  await inspect(page, "paste-link");
  await button(page, "Sign in").tap();
  await field(page, "Prompt").waitFor();
});
