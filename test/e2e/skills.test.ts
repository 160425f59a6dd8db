import type { Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { say } from "../../runner/scripted/steps.ts";
import { marketplaceFiles, skillText, zipOf } from "../support/extensions.ts";
import { Remote } from "../support/git.ts";
import { startGitServer } from "../support/git-server.ts";
import { serveProtected } from "../support/oauth-server.ts";
import { operatorOf } from "../support/people.ts";
import { scratchDirectory } from "../support/scratch.ts";
import { App, button, choose, expectText, field, item, PHONE, turn } from "./app.ts";
import { skillFile } from "./composing.ts";
import { inspect } from "./inspection.ts";

const [git, tracker] = await Promise.all([startGitServer(), serveProtected()]);
const app = new App({ args: [...git.flags, "--allow-private", tracker.host] });
let repository: Remote;
let environment: string;

beforeAll(async () => {
  const files = {
    ...skillFile("home-page", "Writes a home page."),
    ".agents/skills/broken/SKILL.md": "It has no front matter.\n",
    "tools/skills/tidy/SKILL.md": skillText("tidy"),
  };
  repository = new Remote(files);
  environment = await app.install.publish(repository);
});
afterAll(() => Promise.all([git.close(), tracker.close()]));

const dialog = (page: Page): Locator => page.getByRole("dialog");
const switchOf = (scope: Page | Locator, name: string, checked: boolean): Locator =>
  scope.getByRole("switch", { name, checked, exact: true });

async function confirm(page: Page, action: string): Promise<void> {
  await button(dialog(page), action).click();
  await dialog(page).waitFor({ state: "detached" });
}

async function addFromGit(page: Page, remote: Remote): Promise<void> {
  await button(page, "Add from Git").click();
  await field(page, "Git URL").fill(git.serve(remote));
  await confirm(page, "Add");
}

/** Sends the new task's draft, and gives all that the model was sent. */
async function sendDraft(page: Page): Promise<string> {
  const script = app.install.model.script([say("Done.")]);
  const prompt = field(page, "Prompt");
  await prompt.fill(`${await prompt.inputValue()} ${script.prompt}`);
  await prompt.press("Enter");
  await expectText(turn(page, 1), "Done.");
  return JSON.stringify(script.requests[0]?.body);
}

test("a skill written in place joins the draft and reaches the model, and one that is switched off does not", async () => {
  const page = await app.open("/new");
  await field(page, "Prompt").fill("For version 2");
  await page.goto("/settings/skills");
  await expectText(item(page, "home-page"), /Writes a home page\..*\.agents\/skills\/home-page\/SKILL\.md/);
  await expectText(page.getByRole("note"), "broken/SKILL.md");
  expect(await page.getByRole("list", { name: "Codex's own" }).getByRole("switch").count()).toBeGreaterThan(0);
  await switchOf(page, "home-page", true).click();
  await expectText(item(page, "home-page"), "Switched off for: Team");

  await button(page, "Write a skill").click();
  await field(page, "Name").fill("release-notes");
  await field(page, "Description").fill('Writes notes: short, and "plain".');
  await field(page, "Instructions").fill("Begin with the oldest change.");
  await confirm(page, "Save");
  await button(page, "Extra roots").click();
  await field(page, "Another folder of skills").fill("tools/skills");
  await button(page, "Add the root").click();
  await item(page, "tidy").waitFor();
  repository.commit(skillFile("late", "Came after the build."));
  await button(page, "Refresh").click();
  await item(page, "late").waitFor();
  await field(page, "Find a skill").scrollIntoViewIfNeeded();
  await inspect(page, "skills");

  await field(page, "Find a skill").fill("NOTES short");
  await item(page, "tidy").waitFor({ state: "detached" });
  await button(item(page, "release-notes"), "Use in task").click();
  await button(page, "Remove release-notes").waitFor();
  expect(await field(page, "Prompt").inputValue()).toBe("$release-notes For version 2");
  const given = await sendDraft(page);
  expect(given).toContain("Begin with the oldest change.");
  expect(given).toContain("tidy/SKILL.md");
  expect(given).not.toContain("home-page");
});

test("skills come from a file, a folder, an archive or Git, and an edit survives another person's", async () => {
  const { client, team } = app.install;
  const page = await app.open("/settings/skills?scope=personal", PHONE);
  const upload = (name: string, content: string | Uint8Array): Promise<void> =>
    field(page, "Choose a file").setInputFiles({ name, mimeType: "", buffer: Buffer.from(content) });
  await button(page, "Upload").tap();
  await upload("SKILL.md", "No front matter.");
  await button(dialog(page), "Add").tap();
  await expectText(dialog(page).getByRole("alert"), "SKILL.md has no front matter.");
  await inspect(page, "skill-upload");
  await upload("SKILL.md", skillText("single"));
  await confirm(page, "Add");
  await button(page, "Upload").tap();
  await upload("two.zip", zipOf({ "a/SKILL.md": skillText("first"), "b/SKILL.md": skillText("second") }));
  await confirm(page, "Add");
  await button(page, "Upload").tap();
  const text = "---\nname: lint\ndescription: >\n  Lints\n  code.\nlicense: MIT\n---\nRun it.\n";
  await field(page, "Choose a folder").setInputFiles(scratchDirectory({ "SKILL.md": text, "run.sh": "true\n" }));
  await confirm(page, "Add");
  for (const name of ["single", "first", "second", "lint"]) await expectText(item(page, name), /Personal.*Uploaded/s);

  const remote = new Remote({ "skills/deploy/SKILL.md": skillText("deploy", "Deploys on Mondays.") });
  await addFromGit(page, remote);
  await expectText(item(page, "deploy"), "Deploys on Mondays.");
  remote.commit({ "skills/deploy/SKILL.md": skillText("deploy", "Deploys on any day.") });
  await choose(page, "Actions for deploy", "Sync");
  await expectText(item(page, "deploy"), "Deploys on any day.");
  await choose(page, "Actions for first", "Delete");
  await confirm(page, "Delete");
  await item(page, "first").waitFor({ state: "detached" });
  await switchOf(page, "lint", true).tap();
  await switchOf(page, "lint", false).waitFor();
  await inspect(page, "skills");

  await choose(page, "Actions for lint", "Edit");
  await field(page, "Description").fill("Lints all code.");
  const body = { kind: "skill", text: skillText("lint", "Lints.", "Another's steps.") } as const;
  const { extensions } = await client.call("POST /teams/:team/extensions", {
    team,
    query: { scope: "personal" },
    body,
  });
  await button(dialog(page), "Save").tap();
  await button(page, "What is saved now").tap();
  await expectText(dialog(page), "Another's steps.");
  await inspect(page, "skill-conflict");
  await confirm(page, "Save mine instead");
  expect(
    await client.call("GET /teams/:team/extensions/:extension/skill", { team, extension: extensions[0].id }),
  ).toEqual({
    text: '---\nname: "lint"\ndescription: "Lints all code."\nlicense: MIT\n---\n\nRun it.\n',
    files: ["SKILL.md", "run.sh"],
  });
  await switchOf(page, "lint", false).waitFor();
});

test("a plugin is installed from a marketplace, follows it, shows among the apps, and reaches the model by $", async () => {
  const page = await app.open("/settings/plugins");
  const remote = new Remote(marketplaceFiles({ serverUrl: tracker.url }));
  await addFromGit(page, remote);
  await expectText(item(page, "hosted"), "It cannot be installed. Its source is of the kind remote.");
  await field(page, "Find a plugin").fill("waver");
  await item(page, "hosted").waitFor({ state: "detached" });
  await button(item(page, "greeter"), "1 skill · 1 server · 1 app").click();
  await expectText(item(page, "greeter"), /greet Greets as of 1\.0\.0.*waver.*calendar/);
  await button(item(page, "greeter"), "Install").click();
  await expectText(item(page, "greeter@shop"), "1.0.0");
  remote.commit(marketplaceFiles({ release: "2.0.0", serverUrl: tracker.url }));
  await choose(page, "Actions for shop", "Sync");
  await expectText(item(page, "greeter@shop"), "2.0.0");
  await field(page, "Find a plugin").clear();
  await inspect(page, "plugins");
  await choose(page, "Actions for shop", "Remove");
  await confirm(page, "Remove");
  await item(page, "hosted").waitFor({ state: "detached" });

  await page.getByRole("link", { name: "Apps", exact: true }).click();
  await button(item(page, "waver"), "1 tool · 0 resources").click();
  await expectText(item(page, "waver"), "wave Waves.");
  await button(item(page, "greeter@shop"), "1 skill").click();
  await expectText(item(page, "greeter@shop"), "greeter:greet");
  await expectText(item(page, "calendar"), /Not available.*greeter@shop asks for it/);
  await inspect(page, "apps");

  await page.goto("/new");
  await field(page, "Prompt").pressSequentially("$greeter");
  await page.getByRole("option", { name: "greeter@shop Greets people." }).click();
  await button(page, "Remove greeter@shop").waitFor();
  const given = await sendDraft(page);
  expect(given).toContain("greeter:greet");
  expect(given).toMatch(/Capabilities from the .greeter.* plugin/);
  await expectText(turn(page, 1).getByRole("listitem"), "greeter@shop");
});

test("an uploaded marketplace's plugin is authorised and uninstalled, and a viewer sees what is stored", async () => {
  const page = await app.newDevice(PHONE, [new URL(tracker.url).origin]);
  await page.goto(await app.install.newSignInUrl());
  await field(page, "Prompt").waitFor();
  await page.goto(`/settings/plugins?scope=environment&environment=${environment}`);
  await button(page, "Upload").tap();
  const buffer = Buffer.from(zipOf(marketplaceFiles({ serverUrl: tracker.url })));
  await field(page, "Choose a file").setInputFiles({ name: "shop.zip", mimeType: "application/zip", buffer });
  await confirm(page, "Add");
  await button(item(page, "tracker"), "Install").tap();
  await button(item(page, "tracker@shop"), "Authorise").tap();
  await button(dialog(page), "Continue").tap();
  const finished = page.waitForResponse(/server-authorisations/);
  await page.getByRole("link", { name: "Allow" }).tap();
  await finished;
  await page.goto("/settings/plugins");
  await expectText(item(page, "tracker@shop"), /Environment.*Authorised/);
  await inspect(page, "plugins");

  const viewer = await app.openAs(
    await (await operatorOf(app.install)).invite("Vi", "viewer"),
    "/settings/apps",
    PHONE,
  );
  await expectText(viewer.getByRole("note"), "Only what is stored is shown.");
  await expectText(item(viewer, "tracker"), "An MCP server of the plugin tracker@shop.");
  await inspect(viewer, "apps");

  await switchOf(page, "tracker@shop", true).tap();
  await switchOf(page, "tracker@shop", false).waitFor();
  expect(await button(item(page, "tracker@shop"), "Use in task").getAttribute("title")).toBe("Switch it on first.");
  await choose(page, "Actions for tracker@shop", "Uninstall");
  await confirm(page, "Uninstall");
  await item(page, "tracker@shop").waitFor({ state: "detached" });
});
