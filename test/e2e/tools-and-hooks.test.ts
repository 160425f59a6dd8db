import type { Locator, Page } from "playwright-core";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, run, say } from "../../runner/scripted/steps.ts";
import { extensionsOf } from "../support/extensions.ts";
import { Remote } from "../support/git.ts";
import { type Colleague, operatorOf } from "../support/people.ts";
import { startReceiver } from "../support/webhook-receiver.ts";
import { App, button, choose, expectText, field, item, PHONE, turn } from "./app.ts";
import { inspect } from "./inspection.ts";

const hookFile = (command: string) => ({
  ".codex/hooks.json": JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command }] }] } }),
});

const receiver = await startReceiver();
const app = new App(receiver.installOptions);
const remote = new Remote({ "a.txt": "a\n", ...hookFile("echo Mind the style guide.") });
let environment: string;
let operator: Colleague;

beforeAll(async () => {
  environment = await app.install.publish(remote, { name: "shop" });
  operator = await operatorOf(app.install);
});
afterAll(() => receiver.close());

const use = (name: string, input: object) => call(name, input, { namespace: "custom" });
const list = (scope: Page | Locator, name: string) => scope.getByRole("list", { name, exact: true });

test("the echo example is added and called, and an edit keeps its draft through a fault and a conflict", async () => {
  const page = await app.open("/settings/tools");
  const dialog = page.getByRole("dialog");
  const echo = item(list(page, "Custom tools"), "echo");
  await button(page, "Add the echo example").click();
  await echo.waitFor();
  const { id, outputs } = await app.install.runTask(environment, [use("echo", { message: "<b>hi</b>" }), say("Done.")]);
  expect(outputs).toEqual(['{"message":"<b>hi</b>"}']);

  await choose(page, "Actions for echo", "Edit");
  const schema = field(dialog, "JSON Schema of its arguments");
  await schema.fill('{\n  "type": object\n}');
  await button(dialog, "Save").click();
  await expectText(dialog.getByRole("alert"), "not JSON at line 2, column 11");
  await button(dialog, "Advanced: time limit and read-only").click();
  await inspect(page, "tool-refused");
  await schema.fill('{ "type": "object" }');
  await field(dialog, "What it does").fill("Mine.");
  const backend = { type: "command", command: "cat" } as const;
  const stored = extensionsOf(operator);
  await stored.add({ kind: "tool", name: "echo", description: "Theirs.", inputSchema: { type: "object" }, backend });
  await button(dialog, "Save").click();
  await expectText(dialog.getByRole("alert"), "has changed echo meanwhile");
  await button(dialog, "Overwrite with mine").click();
  await expectText(echo, "Mine.");
  await dialog.waitFor({ state: "detached" });
  await echo.getByRole("switch").click();
  await echo.getByRole("switch", { checked: false }).waitFor();
  expect(await stored.list()).toMatchObject([{ description: "Mine.", readOnly: true, enabled: false }]);

  await page.reload();
  const logged = item(list(page, "Tool calls"), "echo");
  await logged.getByRole("button").click();
  await expectText(logged, /Succeeded.*Idempotency key\w+.*Message<b>hi<\/b>/);
  expect(await logged.getByRole("link").getAttribute("href")).toBe(`/tasks/${id}`);
});

test("an endpoint's calls are cut off, and settled by asking it and by a person", async () => {
  const endpoint = receiver.newEndpoint();
  const page = await app.open("/settings/tools");
  const dialog = page.getByRole("dialog");
  await button(page, "Add a tool").click();
  await field(dialog, "Name").fill("deploy");
  await field(dialog, "What it does").fill("Deploys the shop to a region.");
  await field(dialog, "Endpoint").fill(endpoint.url);
  await button(dialog, "Save").click();
  const first = await field(dialog, "Signing secret").inputValue();
  await button(dialog, "Done").click();
  await choose(page, "Actions for deploy", "Replace the secret");
  await button(dialog, "Replace").click();
  const secret = await field(dialog, "Signing secret").inputValue();
  expect(secret).not.toBe(first);

  endpoint.answer = (response) => response.destroy();
  const steps = [use("deploy", { to: "eu" }), use("deploy", { to: "us" }), say("I cannot tell whether it went out.")];
  const { id } = await app.install.runTask(environment, steps);
  const [{ body, headers }] = endpoint.requests;
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({ arguments: { to: "eu" } });

  await page.goto(`/tasks/${id}?panel=calls`);
  await expectText(turn(page, 1), /eu.*outcome unknown.*us.*outcome unknown/);
  const inPanel = page.getByRole("tabpanel", { name: "Tool calls" }).getByRole("listitem");
  await expect.poll(() => button(inPanel, "It failed").count()).toBe(2);
  await inspect(page, "call-unknown");
  endpoint.answer = (response) => response.end(JSON.stringify({ status: "succeeded", output: "Deployed." }));
  await button(turn(page, 1), "Ask the endpoint").first().click();
  await button(page, /deploy · eu.*succeeded/).click();
  await expectText(turn(page, 1), /Settled by.*Deployed\./);
  expect(await button(inPanel, "It failed").count()).toBe(1);

  const phone = await app.open("/settings/tools", PHONE);
  const calls = list(phone, "Tool calls").getByRole("listitem");
  await expect.poll(() => calls.count()).toBeGreaterThan(1);
  await phone.getByRole("radio", { name: "Outcome unknown" }).check();
  await expect.poll(() => calls.count()).toBe(1);
  await button(calls, "It failed").scrollIntoViewIfNeeded();
  await inspect(phone, "tools");
  await button(calls, "It failed").click();
  await field(phone, "Note (optional)").fill("Nothing arrived.");
  await button(phone, "Settle").click();
  await phone.getByText("No call is waiting to be settled.").waitFor();
  const { calls: log } = await operator.call("GET /teams/:team/tool-calls", { query: { task: id } });
  expect(log[0]).toMatchObject({ status: "failed", output: "Nothing arrived." });

  await choose(phone, "Actions for deploy", "Delete");
  await button(phone.getByRole("dialog"), "Delete").click();
  await item(list(phone, "Custom tools"), "deploy").waitFor({ state: "detached" });
});

test("a repository's hook runs once an admin has trusted it, and needs that again after a change", async () => {
  const found = (page: Page) => item(list(page, "Hooks that Codex finds"), "UserPromptSubmit");
  const phone = await app.openAs(await operator.invite("Member"), "/settings/hooks", PHONE);
  await expectText(found(phone), /Repository.*echo Mind the style guide\..*\.codex\/hooks\.json.*Not trusted/);
  await phone.getByText("Only the team's owners and admins can trust a hook").waitFor();
  expect(await button(phone, "Trust").isDisabled()).toBe(true);
  await inspect(phone, "hooks");

  const page = await app.open("/settings/hooks");
  const dialog = page.getByRole("dialog");
  await button(page, "Add the example").click();
  await expectText(item(page, "fix-once"), "stop_hook_active");
  await button(found(page), "Trust").click();
  await expectText(dialog, /tasks of shop.*echo Mind the style guide\..*not the scripts that it calls/);
  await button(dialog, "Trust").click();
  await expectText(found(page), "Trusted");

  const { id, script } = await app.install.runTask(environment, [run("echo 'b ' >>a.txt"), say("Done.")]);
  expect(JSON.stringify(script.requests[0].body)).toContain("Mind the style guide.");
  remote.commit(hookFile("echo other\u202e"));
  await button(page, "Refresh").click();
  await expectText(found(page), /echo other\\u\{202e\}.*needs trusting again/);
  await button(list(page, "Runs of hooks"), /UserPromptSubmit/).click();
  await expectText(list(page, "Runs of hooks"), /fix-once.*blocked.*Mind the style guide\./);
  await inspect(page, "hooks");

  await page.goto(`/tasks/${id}?panel=hooks`);
  await button(page, /Ran the hook.*fix-once.*blocked/).click();
  await expectText(turn(page, 1), "Fix these before you stop");
  expect(await button(page, /Ran the hook/).count()).toBe(1);
  await expectText(found(page), /Mind the style guide\..*Trusted/);
  await expectText(list(page, "Runs of hooks"), /fix-once.*blocked/);
  await inspect(page, "hooks-panel");
  await button(found(page), "Withdraw trust").click();
  await button(dialog, "Withdraw trust").click();
  await expectText(found(page), "Not trusted");
});
