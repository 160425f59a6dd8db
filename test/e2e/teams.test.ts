import fs from "node:fs";
import type { Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { Client } from "../../protocol/client.ts";
import { say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { type Colleague, operatorOf } from "../support/people.ts";
import { App, button, choose, expectText, field, heading, item, PHONE } from "./app.ts";
import { inspect } from "./inspection.ts";

const app = new App();
let operator: Colleague;
let task: string;

beforeAll(async () => {
  const { install } = app;
  operator = await operatorOf(install);
  await operator.call("PATCH /teams/:team", { body: { name: "First team" } });
  task = (await install.startTask(await install.publish(new Remote({ "a.txt": "a\n" })), [say("Done.")])).id;
  await operator.call("PATCH /teams/:team/tasks/:task", { task, body: { title: "Plans of the first team" } });
});

const categories = (page: Page) => page.getByRole("navigation", { name: "Settings" });

/** Presses a dialog's button, and waits until that has closed the dialog. */
async function confirm(page: Page, action: string): Promise<void> {
  await button(page.getByRole("dialog"), action).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

test("an owner invites, promotes and removes a member, whose own window shows each step at once", async () => {
  const colleague = await (await operator.found("Home team")).invite("Colleague");
  const owner = await app.open("/settings/members");
  await button(owner, "Invite").click();
  await field(owner, "Whom it is for").fill("The colleague");
  await button(owner, "Make a link").click();
  const link = await field(owner, "Invitation link").and(owner.locator("input")).inputValue();
  await confirm(owner, "Done");
  await expectText(item(owner, "The colleague"), /Member.*1 use left/);

  await button(owner, "New service account").click();
  await field(owner, "Name").fill("Nightly");
  await confirm(owner, "Create");
  await button(item(owner, "Nightly"), "New token").click();
  await field(owner, "Name").fill("Pipeline");
  await button(owner, "Create").click();
  const service = new Client({ url: app.install.url, token: await field(owner, "API token").inputValue() });
  expect((await service.call("GET /account", {})).name).toBe("Nightly");
  await confirm(owner, "Done");
  await inspect(owner, "members");
  await button(item(owner, "Pipeline"), "Revoke").click();
  await confirm(owner, "Revoke");
  await expect(service.call("GET /account", {})).rejects.toMatchObject({ code: "unauthenticated" });

  const member = await app.openAs(colleague, link);
  await button(member, "Join the team").click();
  await member.waitForURL("/guide");
  await item(owner, "The colleague").waitFor({ state: "detached" });
  await member.goto("/settings/audit");
  await member.getByText("It is for the team's owners and admins.").waitFor();
  expect(await categories(member).getByRole("link").allTextContents()).toEqual([
    ...["General", "Account", "Linked accounts", "Memory"],
    ...["Configuration", "Skills", "MCP servers", "Plugins", "Apps", "Custom tools", "Hooks"],
    ...["Image generation", "Diagnostics"],
    ...["Members", "Team", "Models", "Coordinator", "Automations", "Forges", "Linear", "Secrets", "Usage", "Runners"],
  ]);

  await choose(owner, "Actions for Colleague", "Change the role");
  await owner.getByRole("radio", { name: /^Admin/ }).check();
  await confirm(owner, "Save");
  await expectText(categories(member), "Audit log");

  await choose(owner, "Actions for Colleague", "Remove");
  await confirm(owner, "Remove");
  await heading(member, "You are no longer in First team").waitFor();
  await member.getByRole("link", { name: "Home team" }).click();
  await member.waitForURL("/guide");
  await member.goto("/settings/runners");
  await member.getByRole("list", { name: "Lent by the operator" }).getByRole("button").click();
  await expectText(member.locator(":popover-open"), "RevokeOnly the operator may change a runner that is lent.");
});

test("each team keeps its own tasks and drafts, a link finds its team, and the next person gets no draft", async () => {
  const page = await app.open("/new");
  const listed = page.getByRole("link", { name: "Plans of the first team" });
  await listed.waitFor();
  await field(page, "Prompt").fill("A private thought");

  await choose(page, "Team: First team", "New team");
  await field(page, "Name").fill("Second team");
  await button(page, "Create").click();
  await page.waitForURL("/guide");
  await page.goto("/new");
  await button(page, "Team: Second team").click();
  await expectText(page.locator(":popover-open"), /First team.*Second teamNew team/);
  await inspect(page, "team-menu");
  expect(await page.content()).not.toMatch(/A private thought|Plans of the first team/);

  await page.goto(`/tasks/${task}?panel=summary`);
  await heading(page, "Plans of the first team").waitFor();
  await page.waitForURL(`/tasks/${task}?panel=summary`);
  await choose(page, "Team: First team", "Second team");
  await page.waitForURL("/guide");
  await choose(page, "Team: Second team", "First team");
  await expect.poll(() => field(page, "Prompt").inputValue()).toBe("A private thought");

  const successor = await operator.invite("Successor");
  const tab = await page.context().newPage();
  await tab.goto(await successor.signInUrl());
  // The first tab has the new cookie too, so it must not go on as the person who was there.
  for (const window of [tab, page]) await heading(window, "Welcome to Slipway").waitFor();
  await page.goto("/new");
  expect(await field(page, "Prompt").inputValue()).toBe("");
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("A private thought");
});

test("on a phone, an owner renames a team, limits what it keeps, exports it and deletes it", async () => {
  const doomed = await operator.found("Trial team");
  const page = await app.open(`/settings?team=${doomed.team}`, PHONE);
  await expectText(categories(page), /Trial team.*Operator/);
  await inspect(page, "settings");
  await categories(page).getByRole("link", { name: "Team", exact: true }).click();
  await button(page, "Rename").click();
  await field(page, "Name").fill("Old team");
  await confirm(page, "Save");
  await button(page, "Change").click();
  await field(page, "Days without activity").fill("30");
  await expectText(page.getByRole("note"), "members' private ones, and cannot be undone");
  await confirm(page, "Save and delete older tasks");
  expect(await doomed.call("GET /teams/:team")).toMatchObject({ name: "Old team", retentionDays: 30 });
  await inspect(page, "team");

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download").click()]);
  expect(fs.readFileSync(await download.path(), "latin1")).toMatch(/^PK/);

  await button(page, "Delete").click();
  await field(page, "Type the team's name to confirm").fill("Trial team");
  await button(page, "Delete the team").click();
  await expectText(page.getByRole("alert"), "Nothing was deleted.");
  await field(page, "Type the team's name to confirm").fill("Old team");
  await button(page, "Delete the team").click();
  await heading(page, "You are no longer in Old team").waitFor();
  await inspect(page, "team-lost");
});

test("the operator finds a team, sets its quota, stops vouching for it and deletes it", async () => {
  const tenant = await operator.found("Tenant");
  const page = await app.open("/settings/operator", PHONE);
  await expectText(item(page, "First team"), /Your own.*Environments1.*Tasks1/);
  await field(page, "Find a team").fill("ten");
  await item(page, "First team").waitFor({ state: "detached" });

  await choose(page, "Actions for Tenant", "Change the quota");
  await field(page.getByRole("dialog"), "Members").fill("5O");
  await button(page, "Save").click();
  await expectText(page.getByRole("alert"), "“Members” must be a whole number");
  await field(page.getByRole("dialog"), "Members").fill("50");
  await confirm(page, "Save");
  await expectText(item(page, "Tenant"), /Vouched for.*Members1 \/ 50/);
  await inspect(page, "operator");
  await choose(page, "Actions for Tenant", "Stop vouching");
  await confirm(page, "Stop vouching");
  expect(await tenant.call("GET /teams/:team")).toMatchObject({ vouched: false, quota: { members: 50, turns: null } });

  await choose(page, "Actions for Tenant", "Delete");
  await field(page, "Type the team's name to confirm").fill("Tenant");
  await confirm(page, "Delete the team");
  await page.getByText("No team has that name.").waitFor();
});
