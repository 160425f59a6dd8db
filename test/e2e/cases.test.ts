import { test } from "vitest";
import { gate, hang, say } from "../../runner/scripted/steps.ts";
import { Suite } from "../support/cases.ts";
import { Remote } from "../support/git.ts";
import { DrivenTask } from "../support/task.ts";
import { App, button, choose, DESKTOP, expectText, field, item, openPanel, PHONE, region } from "./app.ts";
import { inspect } from "./inspection.ts";

const app = new App();

const FILES = { ".agents/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies up.\n---\nSort the imports.\n" };

test("a private task is saved as a case, edited, run with a skill set and traced to its task", async () => {
  const environment = await app.install.publish(new Remote(FILES));
  const source = await DrivenTask.run(app.install, environment, [say("Done.")]);
  const page = await app.open(`/tasks/${source.id}`, PHONE);
  const dialog = page.getByRole("dialog");
  await choose(page, "Task actions", "Save as a case");
  await expectText(dialog.getByRole("note"), "become the team's");
  await field(dialog, "Name").fill("Leap years");
  await button(dialog, "Save").click();
  await expectText(dialog.getByRole("alert"), "a case needs a check");
  await field(dialog, "Check 1").fill("false");
  await inspect(page, "case-saving");
  await button(dialog, "Save").click();
  await dialog.getByRole("link", { name: "Open the cases" }).click();

  await choose(page, "More for Leap years", "Edit");
  await field(dialog, "Check 1").fill("test -d .agents");
  await button(dialog, "Save").click();
  await button(item(page, "Leap years"), "Prompt and checks").click();
  await expectText(item(page, "Leap years"), `${source.script.prompt}test -d .agents`);

  await button(page, "Run the cases").click();
  await field(dialog, "Skills").selectOption("some");
  await dialog.getByRole("checkbox", { name: "tidy" }).check();
  await inspect(page, "case-running");
  await button(dialog, "Run").click();
  await expectText(region(page, "Run 1"), /Passed1 of 1 passed · 1 new.*Skills: tidy/);
  await inspect(page, "cases");
  await region(page, "Run 1").getByRole("link", { name: "Leap years" }).click();
  await (await openPanel(page, "Summary")).getByRole("link", { name: "Started by run 1 of the cases" }).click();

  await choose(page, "More for Leap years", "Delete");
  await button(dialog, "Delete").click();
  await page.getByText("Save a task as a case first.").waitFor();
});

test("publishing waits for the cases, shows what regressed, and can be overridden", async () => {
  const suite = await Suite.of(app.install, await app.install.publish(new Remote(FILES)));
  const { id } = await suite.add("Parses dates before 1970", 'test -z "$NEW"');
  await suite.add("Retries a failed upload", 'test -n "$NEW"');
  await suite.run();
  const held = gate();
  await suite.add("Adds a flag to the export", "true", [held, say("Done.")]);
  await suite.build({ NEW: "yes" });

  const page = await app.open(`/environments/${suite.environment}`, DESKTOP);
  await page.getByRole("switch", { name: "Publishing waits for the cases" }).click();
  await page.getByText("The cases run on build 2 first.").waitFor();
  await button(page, "Publish").click();
  await page.getByText("Its cases are running.").waitFor();
  held.release();
  await page.getByText("This run did not publish build 2.").waitFor();
  await page.getByRole("link", { name: "2 of 3 passed · 1 regressed · 1 fixed · 1 new" }).click();
  await expectText(
    region(page, "Run 2").getByRole("table"),
    /1970.*A check failed.*Regressed.*upload.*Fixed.*export.*New/,
  );
  await inspect(page, "cases");

  await suite.about("PATCH /cases/:case", { case: id, body: { prompt: app.install.model.script([hang()]).prompt } });
  await button(page, "Run the cases").click();
  await button(page.getByRole("dialog"), "Run").click();
  await button(region(page, "Run 3"), "Cancel the run").click();
  await expectText(region(page, "Run 3"), /^Cancelled.*cancelled it\./);

  await button(page, "Publish without the cases").click();
  await button(page.getByRole("dialog"), "Publish").click();
  await page.getByText("Build 2 is published").waitFor();
});
