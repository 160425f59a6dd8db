import { beforeAll, expect, test } from "vitest";
import { call, patch, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { mcpServerFiles } from "../support/mcp-server.ts";
import { DrivenTask } from "../support/task.ts";
import { App, button, expectStatus, expectText, field, openPanel, PHONE, region, turn } from "./app.ts";

const app = new App();
let environment: string;

beforeAll(async () => {
  environment = await app.install.publish(new Remote(mcpServerFiles));
});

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
  await ownWords.fill("日本");
  await ownWords.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await ownWords.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await ownWords.fill("日本語");
  await ownWords.press("Enter");
  await expectText(turn(page, 1), /SQLite · 日本語.*Proposed plan.*Add a table/);
  expect(script.outputs[0]).toContain("日本語");

  await button(page, "Accept the plan").click();
  await expectText(turn(page, 2), "Implement the plan.");
  expect(await button(page, "Plan mode").getAttribute("aria-pressed")).toBe("false");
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
  await button(card, "I have done it").tap();
  await expectStatus(page, "Completed");
  const form = task.script.outputs[0]?.replaceAll("\\", "");
  for (const value of ['"region":"eu"', '"replicas":2', '"notify":true']) expect(form).toContain(value);
});
