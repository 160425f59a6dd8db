import type { JSHandle, Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { gate, hang, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { DrivenTask } from "../support/task.ts";
import { App, button, DESKTOP, expectText, field, PHONE, region, turn } from "./app.ts";
import { attach, submit } from "./composing.ts";
import { inspect } from "./inspection.ts";
import { untilKept } from "./kept-code.ts";

const app = new App();
let environment: string;

beforeAll(async () => {
  environment = await app.install.publish(new Remote({ "a.txt": "a\n" }));
});

const waiting = (page: Page) => region(page, "Waiting to be sent");
const answering = (text: string): string => app.install.model.script([say(text)]).prompt;

test("queued messages run in order with no browser open, and a draft returns in its own task", async () => {
  const busy = gate();
  const task = await DrivenTask.start(app.install, environment, [busy, say("Zero.")]);
  const other = await app.install.runTask(environment, [say("Done.")]);
  const page = await app.open(`/tasks/${task.id}`);
  await submit(page, answering("Answer to Q1."), "Tab");
  await submit(page, answering("Answer to Q2."), "Tab");
  await expect.poll(() => region(page, "Queued messages").getByRole("listitem").count()).toBe(2);
  await field(page, "Follow-up").fill("Half a thought");
  await attach(page, "sketch.txt");
  await page.getByRole("link", { name: other.script.prompt }).click();
  await page.getByRole("heading", { name: other.script.prompt }).waitFor();
  expect(await field(page, "Follow-up").inputValue()).toBe("");
  expect(await button(page, "Remove sketch.txt").count()).toBe(0);
  await page.close();

  busy.release();
  await task.ended(3);
  const later = await page.context().newPage();
  await later.goto(`/tasks/${task.id}`);
  await expectText(turn(later, 2), "Answer to Q1.");
  await expectText(turn(later, 3), "Answer to Q2.");
  expect(await field(later, "Follow-up").inputValue()).toBe("Half a thought");
  await expectText(later.getByRole("listitem").filter({ has: button(later, "Remove sketch.txt") }), "10 bytes");
});

test("a task sent offline survives a reload, can be taken back, and is created once from another page", async () => {
  const page = await app.open("/new", PHONE);
  const before = await app.taskCount();
  const script = app.install.model.script([say("Back online.")]);
  await field(page, "Prompt").fill("Second thoughts");
  await untilKept(page);
  await page.context().setOffline(true);
  await button(page, "Send").tap();
  await expectText(waiting(page), /goes out when you are online.*Second thoughts/);

  await page.reload();
  await button(waiting(page), "Take back").tap();
  await expect.poll(() => field(page, "Prompt").inputValue()).toBe("Second thoughts");
  expect(await field(page, "Environment").inputValue()).toBe(environment);
  await field(page, "Prompt").fill(script.prompt);
  await button(page, "Send").tap();
  await expectText(waiting(page), script.prompt);
  await inspect(page, "task-waiting-offline");

  await page.goto("/nowhere");
  await expectText(waiting(page), script.prompt);
  await page.context().setOffline(false);
  await waiting(page).waitFor({ state: "detached" });
  expect(await app.taskCount()).toBe(before + 1);
  await expect.poll(() => script.requests.length).toBe(1);
});

test("a task whose acknowledgement is lost cannot be taken back, and is created once", async () => {
  const page = await app.open("/new");
  const before = await app.taskCount();
  const prompt = answering("Only once.");
  await field(page, "Prompt").fill(prompt);
  await page.route("**/tasks", (route) => route.fetch().then(() => route.abort()));
  await page.keyboard.press("Enter");
  await expectText(waiting(page), `${prompt}Not confirmed yet`);
  await expect.poll(() => app.taskCount()).toBe(before + 1);

  await page.reload();
  await expectText(waiting(page), "Not confirmed yet");
  expect(await button(page, "Take back").count()).toBe(0);
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await waiting(page).waitFor({ state: "detached" });
  expect(await field(page, "Prompt").inputValue()).toBe("");
  expect(await app.taskCount()).toBe(before + 1);
});

test("messages sent offline from two tabs arrive once each and in order, though an acknowledgement is lost", async () => {
  const task = await DrivenTask.start(app.install, environment, [hang()]);
  const one = await app.open(`/tasks/${task.id}`, DESKTOP);
  const two = await one.context().newPage();
  await two.goto(`/tasks/${task.id}`);
  for (const page of [one, two]) await button(page, "Queue").waitFor();
  await one.context().setOffline(true);
  for (const [index, page] of [one, two, one, two].entries()) {
    await submit(page, `Message ${index + 1}`, "Tab");
    for (const tab of [one, two]) await expectText(waiting(tab), `Message ${index + 1}`);
  }
  await button(waiting(one).getByRole("listitem").nth(2), "Take back").click();
  await expect.poll(() => field(two, "Follow-up").inputValue()).toBe("Message 3");
  await inspect(two, "messages-waiting-offline");

  await one.context().route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await one.context().setOffline(false);
  for (const page of [one, two]) await waiting(page).waitFor({ state: "detached" });
  const { queue } = await task.call("POST /stop");
  expect(queue.map(({ prompt }) => prompt)).toEqual(["Message 1", "Message 2", "Message 4"]);
});

/** Two tabs of a running task, in which a message waits because neither reaches the edge. */
async function twoTabsWithLetter(prompt: string): Promise<{ task: DrivenTask; one: Page; two: Page }> {
  const task = await DrivenTask.start(app.install, environment, [hang()]);
  const one = await app.open(`/tasks/${task.id}`);
  const two = await one.context().newPage();
  await two.goto(`/tasks/${task.id}`);
  for (const page of [one, two]) await button(page, "Queue").waitFor();
  await one.context().setOffline(true);
  await submit(one, prompt, "Tab");
  for (const page of [one, two]) {
    await button(waiting(page), "Take back").waitFor();
    await page.route("**/api/v1/account", (route) => route.abort());
  }
  await one.context().setOffline(false);
  return { task, one, two };
}

/** A browser passes a tab's writes on to the others a little later. This holds them until the result is called. */
function delayWrites(page: Page): Promise<JSHandle<() => void>> {
  return page.evaluateHandle(() => {
    const { setItem, removeItem } = Storage.prototype;
    const writes: (() => void)[] = [];
    Storage.prototype.setItem = (key, value) => writes.push(() => localStorage.setItem(key, value));
    Storage.prototype.removeItem = (key) => writes.push(() => localStorage.removeItem(key));
    return () => {
      Object.assign(Storage.prototype, { setItem, removeItem });
      for (const write of writes) write();
    };
  });
}

test("a message that one tab is sending cannot be taken back in another that has not heard of it", async () => {
  const { task, one, two } = await twoTabsWithLetter("Too late");
  const writes = await delayWrites(two);
  const acknowledgement = Promise.withResolvers<void>();
  await two.route("**/messages", async (route) => {
    const response = await route.fetch();
    await acknowledgement.promise;
    await route.fulfill({ response });
  });
  await two.unroute("**/api/v1/account");
  await task.until(({ queue }) => queue.length > 0);

  await button(waiting(one), "Take back").click();
  await writes.evaluate((release) => release());
  acknowledgement.resolve();
  await waiting(one).waitFor({ state: "detached" });
  expect(await field(one, "Follow-up").inputValue()).toBe("");
  expect((await task.call("POST /stop")).queue).toMatchObject([{ prompt: "Too late" }]);
});

test("a message that one tab has taken back is not sent by another that has not heard of it", async () => {
  const { task, one, two } = await twoTabsWithLetter("Second thoughts");
  const writes = await delayWrites(one);
  await button(waiting(one), "Take back").click();
  await expect.poll(() => field(one, "Follow-up").inputValue()).toBe("Second thoughts");
  await two.unroute("**/api/v1/account");
  await expectText(waiting(two), /^Sending.*Take back/);

  await writes.evaluate((release) => release());
  await waiting(two).waitFor({ state: "detached" });
  expect((await task.call("POST /stop")).queue).toEqual([]);
});

test("a message to a task that was deleted meanwhile comes back with the reason, to become a new task", async () => {
  const task = await DrivenTask.start(app.install, environment, [say("Done.")]);
  await task.ended();
  const page = await app.open(`/tasks/${task.id}`, PHONE);
  await field(page, "Follow-up").fill("Worth keeping");
  await untilKept(page);
  await page.context().setOffline(true);
  await page.reload();
  await field(page, "Follow-up").waitFor();
  await inspect(page, "task-after-offline-reload");
  await button(page, "Send").tap();
  await page.getByRole("link", { name: "New task" }).tap();
  await field(page, "Prompt").fill("Typed since");
  await task.call("DELETE");
  await page.context().setOffline(false);

  await expectText(region(page, "Not sent"), /task.*Worth keeping/s);
  await page.reload();
  await region(page, "Not sent").waitFor();
  await inspect(page, "refused-message");
  await button(page, "Edit as a new task").tap();
  await expect.poll(() => field(page, "Prompt").inputValue()).toBe("Worth keeping\n\nTyped since");
  expect(await region(page, "Not sent").count()).toBe(0);
});
