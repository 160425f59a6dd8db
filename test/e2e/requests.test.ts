import { beforeAll, expect, test } from "vitest";
import { call, patch, run, type Step, say, together } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { mcpServerFiles } from "../support/mcp-server.ts";
import { DrivenTask } from "../support/task.ts";
import { App, button, expectStatus, expectText, field, openPanel, PHONE, region, turn } from "./app.ts";
import { inspect } from "./inspection.ts";

const app = new App();
let environment: string;

beforeAll(async () => {
  environment = await app.install.publish(new Remote(mcpServerFiles));
});

const escalate = (cmd: string) =>
  call("exec_command", { cmd, sandbox_permissions: "require_escalated", justification: "It must write." });
const start = (permissions: string, steps: Step[]) =>
  DrivenTask.start(app.install, environment, steps, { settings: { permissions } });

test("a change waits for approval, no stray key gives it, and the history keeps the decisions", async () => {
  const page = await app.open("/new");
  const { prompt } = app.install.model.script([patch("*** Add File: b.txt\n+bee"), patch("*** Add File: c.txt\n+sea")]);
  await field(page, "Permissions").selectOption("Read-only");
  await field(page, "Prompt").fill(prompt);
  await page.keyboard.press("Enter");
  const card = region(page, "Request");
  await expectText(card, /Make these changes\?.*b\.txt\nbee/s);
  await expectText(page.getByRole("navigation", { name: "Tasks" }), "Needs you");

  await page.keyboard.press("Enter");
  await button(card, "Decline").click();
  await expectText(card, "c.txt");
  await page.keyboard.press("Enter");
  const approvals = await openPanel(page, "Approvals");
  await expectText(approvals, /Waiting for an answer.*c\.txt.*b\.txt.* chose “Decline”/s);
  await button(approvals, "Approve").click();
  await expectText(approvals, /c\.txt.* chose “Approve”.*b\.txt/);
  await expectText(turn(page, 1), /chose “Decline”.*chose “Approve”.*1 file changed/);
});

test("a plan's questions take an option or one's own words, and the plan is accepted with one click", async () => {
  const options = ["SQLite", "Postgres"].map((label) => ({ label, description: "A database." }));
  const questions = ["store", "cache"].map((id) => ({ id, header: id, question: `Which ${id}?`, options }));
  const steps = [call("request_user_input", { questions }), say("<proposed_plan>\nAdd a table.\n</proposed_plan>")];
  const script = app.install.model.script(steps);
  const page = await app.open("/new");
  await button(page, "Plan mode").click();
  await field(page, "Prompt").fill(script.prompt);
  await button(page, "Send").click();

  const card = region(page, "Request");
  await button(card, "Answer").click();
  await expectText(card.getByRole("alert"), '"Which store?" is required.');
  await card.getByRole("radio", { name: "SQLite" }).first().check();
  const ownWords = field(card, "Which cache?: your own answer");
  await ownWords.fill("日本語");
  await ownWords.press("Enter");
  await expectText(turn(page, 1), /SQLite · 日本語.*Proposed plan.*Add a table/);
  expect(script.outputs[0]).toContain("日本語");

  await button(page, "Accept the plan").click();
  await expectText(turn(page, 2), "Implement the plan.");
  await expect.poll(() => button(page, "Plan mode").getAttribute("aria-pressed")).toBe("false");
});

test("an MCP server's form is typed and checked, and its link opens in a new tab", async () => {
  const steps = ["form", "link"].map((tool) => call(tool, {}, { namespace: "mcp__desk" }));
  const task = await DrivenTask.start(app.install, environment, steps, { settings: { permissions: "ask" } });
  const page = await app.open(`/tasks/${task.id}`, PHONE);
  const card = region(page, "Request");
  await field(card, "eu").check();
  await card.getByLabel("Notify the team").check();
  await field(card, "Replicas").fill("1");
  await page.keyboard.press("Enter");
  await field(card, "Replicas").fill("9");
  await button(card, "Send").tap();
  await expectText(card.getByRole("alert"), '"Replicas" must be at most 5.');
  await field(card, "Replicas").fill("2");
  await button(card, "Send").tap();

  const link = card.getByRole("link", { name: "https://example.test/authorise" });
  expect(await link.getAttribute("target")).toBe("_blank");
  // A tap this soon, where the last one was, would be taken for the rest of a double tap.
  await button(card, "I have done it").click();
  await expectStatus(page, "Completed");
  const form = task.script.outputs[0]?.replaceAll("\\", "");
  for (const value of ['"region":"eu"', '"replicas":2', '"notify":true']) expect(form).toContain(value);
});

test("permissions and a lasting approval are given with a thumb, in Chinese, and not asked for again", async () => {
  const permissions = { file_system: { write: ["/home/agent"] } };
  const append = escalate("echo line >> log.txt");
  const task = await start("read-only", [
    call("request_permissions", { reason: "For a note.", permissions }),
    run("echo x > ~/note && echo wrote"),
    append,
    append,
    run("cat log.txt"),
  ]);
  const page = await app.open(`/tasks/${task.id}`, { ...PHONE, locale: "zh-CN" });
  const card = region(page, "请求");
  await expectText(card, /授予这些权限？For a note\.写入 \/home\/agent/);
  await button(page, "任务设置：只读").waitFor();
  expect((await button(card, "本轮授予").boundingBox())?.y).toBeGreaterThan(PHONE.viewport.height / 2);
  await button(card, "本轮授予").tap();

  await expectText(card, /运行此命令？.*位于 \/workspace.*批准拒绝拒绝并停止/s);
  await inspect(page, "request-in-chinese");
  // With no tap in between, one on this card could be taken for the rest of a double tap on the last.
  await card.getByRole("heading").tap();
  await button(card, /^在此任务中始终批准/).tap();
  const { outputs } = await task.ended();
  expect([outputs[1], outputs.at(-1)]).toEqual(["wrote", "line\nline"]);
  expect((await task.call("GET /requests")).requests).toHaveLength(2);
});

test("a secret is hidden as it is typed, reaches Codex, and is never shown again", async () => {
  const options = [{ label: "None", description: "Go without." }];
  const questions = [{ id: "word", header: "Word", question: "Which password?", isSecret: true, options }];
  const steps = [call("request_user_input", { questions })];
  const task = await DrivenTask.start(app.install, environment, steps, { settings: { plan: true } });
  const page = await app.open(`/tasks/${task.id}`);
  const secret = field(region(page, "Request"), "Which password?");
  expect(await secret.getAttribute("type")).toBe("password");
  await secret.fill("open-sesame");
  await secret.press("Enter");

  expect((await task.ended()).outputs[0]).toContain("open-sesame");
  await expectText(turn(page, 1), "chose “Answer”");
  expect(await page.content()).not.toContain("open-sesame");
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("open-sesame");
});

test("a field of several choices takes those that are ticked, up to its limit", async () => {
  const task = await start("ask", [call("picks", {}, { namespace: "mcp__desk" })]);
  const page = await app.open(`/tasks/${task.id}`, PHONE);
  const card = region(page, "Request");
  for (const name of ["linux", "mac", "windows"]) await card.getByRole("checkbox", { name }).tap();
  await button(card, "Send").tap();
  await expectText(card.getByRole("alert"), "at most 2");
  await inspect(page, "request-with-choices");
  await card.getByRole("checkbox", { name: "mac" }).tap();
  await button(card, "Send").tap();
  expect((await task.ended()).outputs[0]?.replaceAll("\\", "")).toContain('"systems":["linux","windows"]');
});

test("a link to a request brings that one forward with the focus, and later says what came of it", async () => {
  const task = await start("read-only", [together(escalate("touch one"), escalate("touch two"))]);
  const { requests } = await task.until((head) => head.requests.length === 2);
  const [older, newer] = requests.map(({ id, code }) => ({ id, command: code.match(/touch \w+/)[0] }));
  const page = await app.open(`/tasks/${task.id}?request=${newer.id}`);
  const card = region(page, "Request");
  await expectText(card, new RegExp(`1 more waiting.*${newer.command}`, "s"));
  expect(await page.locator(":focus").getAttribute("aria-label")).toBe("Request");
  await page.keyboard.press("Enter");
  await inspect(page, "linked-request");
  await button(card, "Decline").click();
  await expectText(card, older.command);
  expect(await region(page, "Settled request").count()).toBe(0);

  const phone = await app.open(`/tasks/${task.id}?request=${newer.id}`, PHONE);
  const settled = region(phone, "Settled request");
  await expectText(settled, new RegExp(`no longer needs an answer.*${newer.command}.*chose “Decline”`));
  await inspect(phone, "settled-request");
  await button(settled, "Dismiss").tap();
  await settled.waitFor({ state: "detached" });
  await button(phone, "Approve").tap();
  expect((await task.ended()).turn.changes).toMatchObject({ files: 1 });
});
