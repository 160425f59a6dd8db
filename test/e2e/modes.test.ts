import { beforeAll, expect, test } from "vitest";
import { call, gate, run, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { DrivenTask } from "../support/task.ts";
import { App, button, choose, expectStatus, expectText, field, openPanel, PHONE, region, turn } from "./app.ts";

const app = new App();
let environment: string;

beforeAll(async () => {
  environment = await app.install.publish(new Remote({ "a.txt": "a\n" }));
});

test("a setting shows once it is accepted, says that it holds from the next turn, and reaches the model", async () => {
  const busy = gate();
  const permissions = { sandbox: "read-only", approvalPolicy: "never", approvalsReviewer: "user" };
  const task = await DrivenTask.start(app.install, environment, [busy, say("One.")], { settings: { permissions } });
  const page = await app.open(`/tasks/${task.id}`, PHONE);
  await busy.reached;
  await button(page, /^Task settings/).tap();
  const dialog = page.getByRole("dialog");
  const shown = field(page, "Permissions").locator(":checked");

  await page.route(`**/tasks/${task.id}`, (route) => route.abort(), { times: 2 });
  await field(page, "Permissions").selectOption("Full access");
  await expectText(dialog.getByRole("alert"), "did not answer");
  expect(await shown.textContent()).toBe("Custom");

  await field(page, "Permissions").selectOption("Ask for approval");
  await expectText(shown, "Ask for approval");
  await field(page, "Model").selectOption("gpt-5.5");
  await field(page, "Reasoning effort").selectOption("High");
  await expectText(dialog, "holds from the next turn. This one keeps Custom, the default model, the default effort.");

  busy.release();
  await task.ended();
  const { script } = await app.install.followUp(task.id, [say("Two.")]);
  expect(script.requests.at(-1)?.body).toMatchObject({ model: "gpt-5.5", reasoning: { effort: "high" } });
});

test("a new task's goal runs until its budget is used, goes on with more, and is cleared", async () => {
  const page = await app.open("/new");
  await button(page, "Set a goal").click();
  await field(page, "Objective").fill(app.install.model.script([run("true")]).prompt);
  await field(page, "Token budget").fill("3000");
  await button(page, "Set the goal").click();
  await button(page, "Send").click();
  const goal = region(page, "Goal");
  await expectText(goal, /Budget used up.* of 3,000 tokens/);
  await expectStatus(page, "Completed");

  await button(goal, "Resume the goal").click();
  await expectText(goal.getByRole("alert"), "Raise the budget");
  await choose(page, "Goal actions", "Change the budget");
  await field(page, "Token budget").fill("9000");
  await button(page, "Save and resume").click();
  await expectText(turn(page, 2), /^Goal/);
  await expectText(goal, /Budget used up.* of 9,000 tokens/);
  await choose(page, "Goal actions", "Clear the goal");
  await goal.waitFor({ state: "detached" });
});

test("a goal that is set on a task can be paused and resumed", async () => {
  const { id } = await app.install.runTask(environment, [say("Ready.")]);
  const busy = gate();
  const page = await app.open(`/tasks/${id}`, PHONE);
  await button(page, /^Task settings/).tap();
  await button(page, "Set a goal").tap();
  await field(page, "Objective").fill(app.install.model.script([busy, run("sleep 0.2")]).prompt);
  await button(page, "Set the goal").tap();
  await busy.reached;
  await button(page, "Pause the goal").tap();
  await expectText(region(page, "Goal"), "Paused");
  busy.release();
  await expectStatus(page, "Completed");

  await button(page, "Resume the goal").tap();
  await expectText(region(page, "Goal"), "Active");
  await turn(page, 3).waitFor();
  await button(page, "Stop").tap();
  await expectText(region(page, "Goal"), "Paused");
});

test("the summary shows steps, sub-agents and the context, stops a terminal and compacts", async () => {
  const scout = { task_name: "scout", message: "Look around.", fork_turns: "none" };
  const { id } = await app.install.runTask(environment, [
    call("update_plan", { plan: [{ step: "Start the server", status: "in_progress" }] }),
    call("spawn_agent", scout, { namespace: "collaboration" }),
    run("sleep 100", { yieldMs: 300 }),
  ]);
  const page = await app.open(`/tasks/${id}`);
  await button(page, "1 in the background").click();
  await button(page, "Stop sleep 100").click();
  await expectText(page.getByRole("tabpanel"), "Nothing runs in the background");

  await expectText(await openPanel(page, "Sub-agents"), "scout");
  await expectText(await openPanel(page, "Summary"), /Awake.*Start the server.*[\d,]+ of [\d,]+ tokens/);
  await button(page, "Compact").click();
  await expectText(turn(page, 2), /^Compact the context.*Worked for/);
});
