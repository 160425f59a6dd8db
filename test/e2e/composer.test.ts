import { beforeAll, expect, test } from "vitest";
import { gate, hang, httpError, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { App, button, expectStatus, expectText, field, PHONE, turn } from "./app.ts";

const app = new App();
let environment: string;

beforeAll(async () => {
  environment = await app.install.publish(new Remote({ "a.txt": "a\n" }));
});

test("a draft stays with its own task, through switches, reloads and a running turn", async () => {
  const working = gate();
  const busy = await app.install.startTask(environment, [working, say("Done at last.")]);
  const other = await app.install.runTask(environment, [say("Done.")]);
  const page = await app.open(`/tasks/${busy.id}`);
  const next = app.install.model.script([say("Followed up.")]);

  await field(page, "Follow-up").fill(next.prompt);
  await page.getByRole("link", { name: other.script.prompt }).click();
  await page.getByRole("heading", { name: other.script.prompt }).waitFor();
  expect(await field(page, "Follow-up").inputValue()).toBe("");

  await page.goBack();
  await page.reload();
  expect(await field(page, "Follow-up").inputValue()).toBe(next.prompt);
  working.release();
  await button(page, "Send").click();
  await expectText(turn(page, 2), "Followed up.");
});

test("a prompt whose acknowledgement is lost survives a reload and makes one task", async () => {
  const page = await app.open("/new");
  const before = await app.taskCount();
  const { prompt } = app.install.model.script([say("Only once.")]);
  await field(page, "Prompt").fill(prompt);
  await page.route("**/tasks", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, "Send").click();
  await expectText(page.getByRole("alert"), "did not answer");

  await page.reload();
  expect(await field(page, "Prompt").inputValue()).toBe(prompt);
  await button(page, "Send").click();
  await expectText(turn(page, 1), "Only once.");
  expect(await app.taskCount()).toBe(before + 1);
});

test("the Enter that confirms a composition sends nothing, and the next one sends once", async () => {
  const page = await app.open("/new");
  const before = await app.taskCount();
  const { prompt } = app.install.model.script([say("了解。")]);
  await field(page, "Prompt").fill(`日本語 ${prompt}`);
  await field(page, "Prompt").dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await field(page, "Prompt").dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("second line");
  await page.keyboard.press("Enter");

  await expectText(turn(page, 1), /日本語 .*\nsecond line.*了解。/);
  expect(await app.taskCount()).toBe(before + 1);
});

test("an unknown branch is named, and its prompt can be edited as a new task", async () => {
  const page = await app.open("/new");
  const { prompt } = app.install.model.script([say("On the right branch.")]);
  await field(page, "Prompt").fill(prompt);
  await field(page, "Branch").fill("two words");
  await button(page, "Send").click();
  await expectText(page.getByRole("alert"), "The branch is not a name that Git allows");

  await field(page, "Branch").fill("mian");
  await button(page, "Send").click();
  await expectText(turn(page, 1).getByRole("alert"), "mian");
  await button(page, "Edit as a new task").click();
  expect(await field(page, "Prompt").inputValue()).toBe(prompt);
  await button(page, "Send").click();
  await expectText(turn(page, 1), "On the right branch.");
});

test("a failed turn gives its cause, and Continue goes on", async () => {
  const refusal = httpError(400, { message: "The model is retired.", times: 1 });
  const { id } = await app.install.runTask(environment, [refusal, say("Worked this time.")]);
  const page = await app.open(`/tasks/${id}`);
  await expectText(page.getByRole("alert"), "The model is retired.");
  expect(await button(page, "Edit as a new task").count()).toBe(0);

  await button(page, "Continue").click();
  await expectText(turn(page, 2), "Worked this time.");
});

test("on a phone over plain http, Enter makes a line and Steer, Queue and Stop stay above the keyboard", async () => {
  const page = await app.open("/new", PHONE);
  await field(page, "Prompt").waitFor();
  await page.evaluate(() => {
    Reflect.deleteProperty(Crypto.prototype, "randomUUID");
    Reflect.deleteProperty(Navigator.prototype, "clipboard");
  });
  const { prompt } = app.install.model.script([say("```\ncopy me\n```", { pauseAt: hang() })]);
  await field(page, "Prompt").fill(prompt);
  await button(page, "Send").tap();
  await button(page, "Copy code").tap();
  await button(page, "Copied").waitFor();

  await page.setViewportSize({ width: 390, height: 450 });
  await field(page, "Follow-up").tap();
  await page.keyboard.type("one\ntwo");
  expect(await field(page, "Follow-up").inputValue()).toBe("one\ntwo");
  for (const name of ["Steer", "Queue", "Stop"]) {
    await expect
      .poll(() => button(page, name).evaluate((control) => control.getBoundingClientRect().bottom))
      .toBeLessThan(450);
  }

  await button(page, "Stop").tap();
  await expectStatus(page, "Interrupted");
  await expectText(turn(page, 1), /copy me.*The turn was stopped\./);

  await button(page, "Menu").tap();
  await page.getByRole("link", { name: "Settings" }).tap();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.getByRole("heading", { name: "Model connection" }).waitFor();
});
