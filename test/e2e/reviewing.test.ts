import fs from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { inCheckout } from "../../cli/checkout.ts";
import { run, say } from "../../runner/scripted/steps.ts";
import { git, Remote } from "../support/git.ts";
import { findings } from "../support/reviews.ts";
import { DrivenTask } from "../support/task.ts";
import { App, button, choose, expectText, field, PHONE, region, turn } from "./app.ts";
import { inspect } from "./inspection.ts";

const app = new App();
const CART = "export function total(items) {\n  const tax = 0.2;\n  return sum(items) * (1 + tax);\n}\n";
const picture = (name) => fs.readFileSync(inCheckout(`web/public/icons/${name}.png`));
const remote = new Remote({
  "cart.js": CART,
  "logo.png": picture("192"),
  "other.png": picture("maskable"),
  "cart.test.js": "ok\n",
});
let environment: string;

beforeAll(async () => {
  environment = await app.install.publish(remote, { checks: ["grep 'tax = 0.2;' cart.js"] });
});

const BREAKING = [
  run("sed -i 's/0.2/0.25/; s/sum(items)/sum(prices)/' cart.js; cp other.png logo.png; chmod +x cart.test.js"),
  say("All tests pass."),
];
const line = (scope, anchor) => scope.locator(`[data-anchor="${anchor}"] > :first-child`);
const confirm = (page, action) => button(page.getByRole("dialog").last(), action).click();

test("a reviewer sees the failed check, comments on lines, edits in place, reverts a file and undoes that", async () => {
  const task = await DrivenTask.run(app.install, environment, BREAKING);
  const page = await app.open(`/tasks/${task.id}?panel=changes`);
  const panel = page.getByRole("tabpanel", { name: "Changes" });
  const cart = region(panel, "cart.js");
  await expectText(page.locator(`nav a[href="/tasks/${task.id}"]`), "Checks failed");
  await expectText(panel, /Checks failed.*exit 1.*1 file that has a say.*Now executable/);
  await expect
    .poll(() =>
      panel
        .getByRole("figure")
        .locator("img")
        .evaluateAll((all) => all.map(({ naturalWidth }) => naturalWidth)),
    )
    .toEqual([192, 512]);

  const answer = app.install.model.script([say("Will do.")]);
  await line(cart, "new 2").click();
  await page.keyboard.type(answer.prompt);
  await choose(page, "Actions for cart.js", "Comment on a line");
  await field(page, "Line").fill("-3");
  await page.keyboard.press("Enter");
  await field(page, "Comment on line 3").fill("Why did this go?");
  await inspect(page, "changes-comments");
  await button(panel, "Side by side").click();
  await page.reload();
  expect(await field(page, "Comment on line 3").inputValue()).toBe("Why did this go?");
  await inspect(page, "changes-split");
  await button(panel, "Send 2 comments").click();
  await expectText(turn(page, 2), "Will do.");
  expect(JSON.stringify(answer.requests[0].body.input)).toMatch(
    /cart\.js, line 2:.*tax = 0\.25.*removed line 3:.*sum\(items\).*Why did/,
  );

  await button(region(panel, "logo.png"), "Viewed").click();
  await expect.poll(async () => Object.keys((await task.call("GET /viewed")).viewed)).toEqual(["logo.png"]);
  await panel.getByRole("figure").first().waitFor({ state: "detached" });
  await choose(page, "Actions for cart.js", "Edit here");
  await cart.getByRole("textbox").click();
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Delete");
  await page.keyboard.insertText(CART.replace("items)", "goods)"));
  await button(cart, "Save").click();
  await button(cart, "Close the editor").click();
  await expectText(panel, /Checks stale.*total\(goods\)/);
  await button(panel, "Run the checks").click();
  await expectText(panel, "Checks passed");

  await choose(page, "Actions for cart.js", "Revert the file");
  await confirm(page, "Revert");
  await cart.waitFor({ state: "detached" });
  await button(page.locator(".card", { hasText: "reverted" }), "Undo").click();
  await confirm(page, "Undo");
  await expectText(panel, /Checks passed.*total\(goods\)/);
  await button(turn(page, 1), "Undo").click();
  await confirm(page, "Undo");
  await expectText(page.getByRole("dialog"), /conflicts with this undo in cart\.js\. Nothing was changed/);
  await inspect(page, "undo-conflict");
});

test("/review is chosen by keyboard, and its findings sit on their lines and go back for fixing", async () => {
  const reviewer = app.install.model.script([
    findings("The rate is wrong.", { title: "[P1] Keep the rate", path: "cart.js", line: 2 }),
  ]);
  const task = await DrivenTask.run(app.install, environment, [
    run(
      `echo ${reviewer.prompt} > AGENTS.md; sed -i 's/0.2/0.25/' cart.js; git add -A; git commit -qm 'Raise the tax'`,
    ),
  ]);
  const page = await app.open(`/tasks/${task.id}`);
  await field(page, "Follow-up").fill("/review");
  await page.getByRole("option", { name: /\/review/ }).waitFor();
  await page.keyboard.press("Enter");
  await page.getByRole("combobox", { name: "What to review" }).waitFor();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("option", { name: /Raise the tax/ }).waitFor();
  await inspect(page, "review-picker");
  await page.keyboard.type((await task.call("GET")).unpushed[0].id.slice(0, 12));
  await page.keyboard.press("Enter");

  await expectText(turn(page, 2), /The rate is wrong.*1 finding.*P1Keep the rate/);
  await turn(page, 2).getByRole("link", { name: "cart.js:2" }).click();
  const finding = region(page, "cart.js").locator('[data-anchor="new 2"] + * article');
  await expectText(finding, "Keep the rate");
  await inspect(page, "findings");
  await button(finding, "Fix").click();
  await expectText(turn(page, 3), /Fix these findings.*\[P1\] Keep the rate \(cart\.js:2\)/s);
});

test("on a phone, files are chosen and delivered, a workflow is confirmed, and a conflict is offered to Codex", async () => {
  const task = await DrivenTask.run(app.install, environment, [
    run("mkdir -p .github/workflows; echo 1 | tee .github/workflows/ci.yml notes.txt cart.test.js"),
  ]);
  const branch = `slipway/${task.id}`;
  const page = await app.open(`/tasks/${task.id}?panel=changes`, PHONE);
  await button(page, "Deliver").tap();
  await page.getByRole("checkbox", { name: "notes.txt" }).uncheck();
  await inspect(page, "deliver");
  await confirm(page, "Push");
  await expectText(region(page, "Delivery"), /Delivery failed.*ci\.yml/);
  await button(page, "Deliver").tap();
  await page.getByRole("checkbox", { name: /I have read the changes/ }).check();
  await confirm(page, "Push");
  await expectText(region(page, "Delivery"), "Delivered");
  expect(git(remote.url, "diff", "--name-only", "main", branch)).toBe(".github/workflows/ci.yml\ncart.test.js");
  await inspect(page, "delivered");

  await task.play(run("echo mine > cart.test.js"));
  remote.commit({ "cart.test.js": "theirs\n" }, branch);
  await button(page, "Update").tap();
  await confirm(page, "Push");
  await button(page.getByRole("tabpanel"), "Have Codex resolve it").tap();
  await expectText(region(page, "cart.test.js"), /<<<<<<<.*mine.*theirs/);
});

test("attempts are started from the composer, compared side by side, and one is kept", async () => {
  const { prompt } = app.install.model.script([run("echo $RANDOM >> cart.js")]);
  const page = await app.open("/new");
  await button(page, "Checks and attempts").click();
  await button(page, "Add a check").click();
  await field(page, "Check 1").fill("test -s cart.js");
  await page.getByRole("radio", { name: "2" }).check();
  await field(page, "Model of attempt 2").selectOption({ index: 2 });
  await inspect(page, "attempts-dialog");
  await confirm(page, "Done");
  await field(page, "Prompt").fill(prompt);
  await button(page, "Send").click();
  await page.getByRole("link", { name: "Compare" }).click();

  const second = page.getByRole("region", { name: /^Attempt 2/ });
  for (const column of [page.getByRole("region", { name: /^Attempt 1/ }), second])
    await expectText(column, /Completed.*Checks passed.*tokens.*test -s cart\.js.*5\+\d/);
  await inspect(page, "attempts");
  const phone = await app.open(new URL(page.url()).pathname, PHONE);
  await phone.getByRole("region", { name: /^Attempt 2/ }).waitFor();
  await inspect(phone, "attempts");
  await button(second, "Keep, and archive the others").click();
  await page.getByRole("heading", { name: /^Attempt 2/, level: 1 }).waitFor();
  await page
    .getByRole("navigation")
    .getByRole("link", { name: /Attempt 1/ })
    .waitFor({ state: "detached" });
});
