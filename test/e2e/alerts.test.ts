import type { BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, gate, say, think } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { MobileLink } from "../support/mobile-link.ts";
import { setVisible } from "../support/pocket.ts";
import { type Mailbox, startPushService } from "../support/push-service.ts";
import { DrivenTask } from "../support/task.ts";
import { clickNotification, deliver, notifications, scriptSubscriptions, workerOf } from "./alerts.ts";
import { App, button, DESKTOP, expectText, PHONE, region, turn } from "./app.ts";
import { inspect } from "./inspection.ts";

const service = await startPushService();
const app = new App(service.installOptions);
let environment: string;

beforeAll(async () => {
  environment = await app.install.publish(new Remote({ "a.txt": "a\n" }));
});
afterAll(service.close);

const READ_ONLY = { settings: { permissions: "read-only" } };
const askToWrite = call("exec_command", {
  cmd: "echo line >> log.txt",
  sandbox_permissions: "require_escalated",
  justification: "It must write.",
});

/** A device on which notifications have just been turned on. Changing `mailbox` changes what its browser subscribes to. */
async function subscribedDevice(options: BrowserContextOptions): Promise<{ page: Page; mailbox: Mailbox }> {
  const device = { page: await app.open("/icon.svg", options), mailbox: service.newMailbox() };
  await scriptSubscriptions(device.page, () => device.mailbox);
  await device.page.goto("/settings/general");
  await button(device.page, /^(Turn on|开启)$/).click();
  await button(device.page, /^(Turn off|关闭)$/).waitFor();
  return device;
}

test("a phone in a pocket gets one alert for the approval, and has all 50 messages once it is back", async () => {
  using link = await MobileLink.open(app.install.url);
  const { page, mailbox } = await subscribedDevice({ ...PHONE, proxy: { server: link.server } });
  const pocketed = gate();
  const numbered = Array.from({ length: 50 }, (_, index) => `Message ${index + 1}`);
  const steps = [
    think("**Weighing it up**"),
    pocketed,
    ...numbered.map((text) => say(text)),
    askToWrite,
    say("Written."),
  ];
  const task = await DrivenTask.start(app.install, environment, steps, READ_ONLY);
  await page.clock.install();
  await page.goto(`/tasks/${task.id}`);
  // The code that draws a step also draws a request, so none is on its way when the link is lost.
  await expectText(turn(page, 1), "Weighing it up");

  // In the pocket the page's timers stand still, and its sockets look open.
  await setVisible(page, false);
  await page.clock.pauseAt(Date.now() + 60_000);
  link.lose();
  pocketed.release();
  const request = await task.request();
  await expect.poll(() => mailbox.alerts).toHaveLength(1);
  const href = `/tasks/${task.id}?request=${request.id}`;
  expect(mailbox.alerts[0]).toMatchObject({ href, body: `Waiting for your answer\n${request.title}` });
  await deliver(page, mailbox.alerts[0]);
  expect(await page.getByText(/^Message \d+$/).count()).toBe(0);

  // The page gets half a second of its own time, however long this machine takes over it.
  link.restore();
  await setVisible(page, true);
  await page.clock.runFor(500);
  await region(page, "Request").waitFor();
  await page.clock.resume();
  await expect.poll(() => notifications(page)).toEqual([]);

  // Only what is near the screen is in the document.
  await page.setViewportSize({ width: 390, height: 6000 });
  await expect.poll(() => page.getByText(/^Message \d+$/).allTextContents()).toEqual(numbered);
  await page.setViewportSize(PHONE.viewport);
  const marks: number[] = [];
  page.on(
    "requestfinished",
    (sent) => sent.url().endsWith(`/inbox/${task.id}`) && marks.push(sent.postDataJSON().since),
  );
  await button(region(page, "Request"), "Approve").tap();
  await expectText(turn(page, 1), "Written.");
  expect(mailbox.attempts).toHaveLength(1);

  // An end that nobody has seen would alert every device, and so that of the next test.
  const { attention } = await task.until(({ attention }) => attention?.kind === "review");
  await expect.poll(() => marks).toContain(attention.since);
});

test("a click on an alert opens its request: in the open app without a reload, or else in a new window", async () => {
  const { page, mailbox } = await subscribedDevice(DESKTOP);
  const worker = await workerOf(page);
  const task = await DrivenTask.start(app.install, environment, [askToWrite], READ_ONLY);
  const href = `/tasks/${task.id}?request=${(await task.request()).id}`;
  await expect.poll(() => mailbox.alerts).toMatchObject([{ href }]);

  await deliver(page, mailbox.alerts[0]);
  await deliver(page, mailbox.alerts[0]);
  expect(await notifications(page)).toHaveLength(1);
  const loadedAt = await page.evaluate(() => performance.timeOrigin);
  expect(await clickNotification(worker)).toBeUndefined();
  await region(page, "Request").waitFor();
  expect(page.url()).toBe(app.install.url + href);
  expect(await page.evaluate(() => performance.timeOrigin)).toBe(loadedAt);

  await page.goto("/icon.svg");
  await deliver(page, mailbox.alerts[0]);
  expect(await clickNotification(worker)).toBe(href);
  await task.call("POST /stop");
});

test("a click that comes while the app's code is on its way is not lost", async () => {
  const { page, mailbox } = await subscribedDevice(DESKTOP);
  const worker = await workerOf(page);
  const task = await DrivenTask.start(app.install, environment, [askToWrite], READ_ONLY);
  await expect.poll(() => mailbox.alerts).toHaveLength(1);
  await deliver(page, mailbox.alerts[0]);

  await worker.evaluate(() => {
    const held = new Promise((release) => {
      self.release = release;
    });
    caches.match = async (url, options) => {
      if (url.includes("/assets/main-")) await held;
      return CacheStorage.prototype.match.call(caches, url, options);
    };
  });
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");
  await page.goto("/inbox", { waitUntil: "domcontentloaded" });
  await clickNotification(worker);
  await page.waitForURL(mailbox.alerts[0].href, { waitUntil: "commit" });
  expect(await page.getByRole("main").count()).toBe(0);
  await worker.evaluate(() => self.release());
  await region(page, "Request").waitFor();
  await task.call("POST /stop");
});

test("a task that ends while I look at it alerts no device, and one that ends out of sight does", async () => {
  const { page: phone, mailbox } = await subscribedDevice(PHONE);
  const watching = gate();
  const watched = await app.install.startTask(environment, [say("Working."), watching, say("Seen.")]);
  const desk = await app.open(`/tasks/${watched.id}`);
  await expectText(turn(desk, 1), "Working.");
  const marked = desk.waitForResponse(`**/inbox/${watched.id}`);
  watching.release();
  await marked;

  // Alerts leave in order, so the first task's would have come before this one's.
  const unseen = await app.install.runTask(environment, [say("Unseen.")]);
  await expect.poll(() => mailbox.alerts.map(({ href }) => href)).toEqual([`/tasks/${unseen.id}`]);

  await deliver(phone, mailbox.alerts[0]);
  await desk.goto(`/tasks/${unseen.id}`);
  await expect.poll(() => notifications(phone)).toEqual([]);
});

test("the settings send a test, follow a changed subscription, and turn notifications off", async () => {
  const device = await subscribedDevice({ ...PHONE, locale: "zh-CN" });
  const { page, mailbox: first } = device;
  await button(page, "发送测试通知").tap();
  await page.getByText("已发送").scrollIntoViewIfNeeded();
  expect(first.alerts).toMatchObject([{ body: "此设备可以接收通知。" }]);
  await inspect(page, "notifications-zh");

  device.mailbox = service.newMailbox();
  await Promise.all([page.waitForResponse("**/push/subscription"), page.reload()]);
  device.mailbox.refusals.push(403);
  await button(page, "发送测试通知").tap();
  await expectText(page.getByRole("alert"), "HTTP 403");
  expect(first.attempts).toHaveLength(1);

  // While the app is closed, the worker hears of the change.
  const third = Object.assign(service.newMailbox(), { serverKey: first.serverKey });
  await (await workerOf(page)).evaluate(async (subscription) => {
    let handled: Promise<unknown>;
    const newSubscription = { ...subscription, toJSON: () => subscription };
    const waitUntil = (work: Promise<unknown>): void => {
      handled = work;
    };
    self.dispatchEvent(Object.assign(new Event("pushsubscriptionchange"), { newSubscription, waitUntil }));
    await handled;
  }, third.subscription);
  await button(page, "发送测试通知").tap();
  await expect.poll(() => third.alerts).toMatchObject([{ language: "zh-CN" }]);

  await button(page, "关闭").tap();
  await button(page, "开启").waitFor();
  expect((await page.request.post("/api/v1/push/test")).status()).toBe(404);
});

test("where notifications cannot be turned on, the settings say why", async () => {
  const blocked = await app.open("/icon.svg");
  await blocked.context().grantPermissions([]);
  await blocked.goto("/settings");
  await blocked.getByText("Notifications are blocked for this site.").scrollIntoViewIfNeeded();
  expect(await button(blocked, "Turn on").isDisabled()).toBe(true);
  await inspect(blocked, "notifications-blocked");

  const iPhone = await app.open("/settings/general", {
    ...PHONE,
    userAgent: "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0)",
  });
  await iPhone.getByText("install Slipway first").waitFor();
  await iPhone.getByText("Tap Share, then Add to Home Screen.").scrollIntoViewIfNeeded();
  await inspect(iPhone, "notifications-iphone");

  // Any name but loopback's makes the page insecure. The link leads each name to the install.
  using link = await MobileLink.open(app.install.url);
  const insecure = await app.newDevice({ ...PHONE, proxy: { server: link.server } });
  await insecure.route("http://slipway.test/**", (route) => route.continue());
  await insecure.goto(`http://slipway.test/sign-in${new URL(await app.install.newSignInUrl()).hash}`);
  await insecure.waitForURL((url) => url.pathname !== "/sign-in");
  await insecure.goto("http://slipway.test/settings/general");
  await expect.poll(() => insecure.getByText("This needs an https address.").count()).toBe(2);
});
