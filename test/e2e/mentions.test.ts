import { afterAll, expect, test } from "vitest";
import { say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { LINEAR_APP, Linear } from "../support/linear.ts";
import { App, button, DESKTOP, expectText, field, item, PHONE } from "./app.ts";
import { inspect } from "./inspection.ts";

const linear = await new Linear().listen();
const app = new App({ args: ["--allow-private", linear.host] });
afterAll(() => linear.close());

const USER = { id: "member", name: "A member", email: "member@example.test" };

test("an admin connects Linear, adds its automation and links an account, and the history leads back to the issue", async () => {
  await app.install.publish(new Remote({ "README.md": "# App\n" }));
  const page = await app.open("/settings/linear", DESKTOP);
  const dialog = page.getByRole("dialog");
  await button(page, "Connect Linear").click();
  linear.hookUrl = await field(dialog, "Webhook URL").inputValue();
  await field(page, "Client ID").fill(LINEAR_APP.clientId);
  await field(page, "Client secret").fill("a-wrong-secret");
  await field(page, "Webhook signing secret").fill(LINEAR_APP.webhookSecret);
  await button(dialog, "Through a proxy").click();
  await field(page, "Address").fill(linear.url);
  await button(dialog, "Connect").click();
  await expectText(dialog.getByRole("alert"), "Invalid client");
  await inspect(page, "linear-connect");
  await field(page, "Client secret").fill(LINEAR_APP.clientSecret);
  await button(dialog, "Connect").click();
  await expectText(item(page, "Acme"), "@slipway");
  await inspect(page, "linear");

  await page.goto("/settings/automations");
  await button(page, "Add an automation").click();
  await field(page, "Name").fill("Issues");
  await page.getByRole("radio", { name: "In a forge" }).check();
  await button(dialog, "Create").click();
  await expectText(dialog.getByRole("alert"), "on no forge that the team has connected");
  await inspect(page, "automation-forge");
  await page.getByRole("radio", { name: "In Linear" }).check();
  await field(page, "Key of a team in Linear").fill("eng");
  await button(dialog, "Create").click();
  const row = item(page, "Issues");
  await expectText(row, "When it is asked in Linear's team ENG");
  expect(await button(row, "Run now").count()).toBe(0);

  const issue = linear.addIssue("Explain the <b>build</b>", app.install.model.script([say("It is simple.")]).prompt);
  const unlinked = linear.begin(issue, USER);
  await linear.send(unlinked.event);
  await expect.poll(unlinked.last).toMatchObject({ type: "error" });

  const phone = await app.open("/settings/linked-accounts", PHONE);
  await button(phone, "Link an account").click();
  await field(phone, "Your e-mail address there").fill(USER.email);
  await button(phone, "Continue").click();
  const comment = await field(phone, "Comment").inputValue();
  await inspect(phone, "link-code");
  await linear.send(linear.begin(issue, USER, comment).event);
  await button(phone, "Done").click();
  await expectText(item(phone, USER.email), "linear.app");
  await inspect(phone, "linked-accounts");

  const linked = linear.begin(issue, USER);
  await linear.send(linked.event);
  await expect.poll(linked.last).toMatchObject({ type: "response" });
  await button(row, "History").click();
  await expectText(row.getByRole("list"), /SucceededRequest · A member.*Refused.*Only members/);
  expect(await row.getByRole("link", { name: "ENG-1 Explain the <b>build</b>" }).first().getAttribute("href")).toBe(
    issue.url,
  );
  await inspect(page, "automation-asked");

  await button(item(phone, USER.email), "Unlink").click();
  await button(phone.getByRole("dialog"), "Unlink").click();
  await phone.getByText("None is linked.").waitFor();
});
