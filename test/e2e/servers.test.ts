import type { Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { say } from "../../runner/scripted/steps.ts";
import { EVERYTHING_STDIO, everythingFiles, serveEverything } from "../support/everything.ts";
import { Remote } from "../support/git.ts";
import { serveProtected } from "../support/oauth-server.ts";
import { operatorOf } from "../support/people.ts";
import { DrivenTask } from "../support/task.ts";
import { App, button, choose, DESKTOP, expectText, field, item, PHONE } from "./app.ts";
import { inspect } from "./inspection.ts";

const KEY = "the-key-of-the-remote-server";
const PAGE = "/settings/mcp";

const remote = await serveEverything(
  ({ headers }, response) => headers.authorization !== `Bearer ${KEY}` && response.writeHead(401).end(),
);
const guarded = await serveProtected();
const app = new App({ args: [remote, guarded].flatMap(({ host }) => ["--allow-private", host]) });
let environment: string;

beforeAll(async () => {
  const own = '[mcp_servers.absent]\ncommand = "no-such-program"\n';
  environment = await app.install.publish(new Remote({ ...everythingFiles(), ".codex/config.toml": own }));
});
afterAll(() => {
  remote.close();
  guarded.close();
});

function store(name: string, transport: object, scope = "team"): Promise<unknown> {
  const { client, team } = app.install;
  const body = { kind: "server", name, transport };
  return client.call("POST /teams/:team/extensions", { team, query: { scope }, body });
}

async function openForm(server: Locator, name: string): Promise<Locator> {
  const tool = item(server, name);
  await tool.getByRole("button").click();
  await button(tool, "Call it").click();
  return tool;
}

async function addRemote(page: Page, name: string, url: string): Promise<Locator> {
  const dialog = page.getByRole("dialog");
  await button(page, "Add a server").click();
  await field(dialog, "Name").fill(name);
  await dialog.getByRole("radio", { name: "Streamable HTTP" }).check();
  await field(dialog, "Server's URL").fill(url);
  return dialog;
}

test("an admin adds a stdio server, calls its tools from forms, and reads a resource", async () => {
  const page = await app.open(PAGE);
  const [dialog, server] = [page.getByRole("dialog"), item(page, "local")];
  await expectText(item(page, "absent"), /Repository.*Not started.*config\.toml/);
  await button(page, "Add a server").click();
  await field(dialog, "Name").fill("local");
  await field(dialog, "Command").fill(EVERYTHING_STDIO.command);
  await button(dialog, "Add an argument").click();
  await field(dialog, "Argument 1").fill(EVERYTHING_STDIO.args[0]);
  await button(dialog, "Save").click();
  await button(server, /^\d+ tools$/).click();

  const sum = await openForm(server, "get-sum");
  await field(sum, "a").fill("2");
  await field(sum, "b").fill("three");
  await button(sum, "Call").click();
  await expectText(sum.getByRole("alert"), "b must be a number.");
  await field(sum, "b").fill("3");
  await button(sum, "Call").click();
  await expectText(sum.locator("pre"), "The sum of 2 and 3 is 5.");

  const message = await openForm(server, "get-annotated-message");
  await field(message, "messageType").selectOption("success");
  await message.getByRole("checkbox").check();
  await button(message, "Call").click();
  const picture = message.getByRole("img", { name: "Image" });
  await expect.poll(() => picture.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBeGreaterThan(0);
  await inspect(page, "server-tools");

  const logging = await openForm(server, "toggle-simulated-logging");
  await button(logging, "Call").click();
  await expectText(dialog, "may have real effects");
  await button(dialog, "Call").click();
  await expectText(logging.locator("pre"), "Started");

  await button(server, /^\d+ resources$/).click();
  await button(server, "architecture.md").click();
  await expectText(item(server, "architecture.md").locator("pre"), "# Everything Server");
  const reread = page.waitForResponse("**/inspection/resource?*");
  await button(server, "Read it again").click();
  expect((await reread).ok()).toBe(true);
});

test("a key in a header moves to the vault, a conflict keeps the draft, and each state says what to do", async () => {
  const page = await app.open(PAGE, PHONE);
  const server = item(page, "remote");
  const dialog = await addRemote(page, "remote", remote.url);
  await button(dialog, "Add a header").click();
  await field(dialog, "Header 1").fill("Authorization");
  await field(dialog, "Header 1: its value").fill(`Bearer ${KEY}`);
  await inspect(page, "server-dialog");
  await button(dialog, "Save").click();
  await expectText(dialog, "refers to the network secret MCP_REMOTE_AUTHORIZATION");
  await button(dialog, "Done").click();
  await button(server, /^\d+ tools$/).click();
  const weather = await openForm(server, "get-structured-content");
  await field(weather, "location").selectOption("Chicago");
  await button(weather, "Call").click();
  await expectText(weather.getByRole("term"), "Humidity");
  await inspect(page, "server-tools");

  await choose(page, "Actions for remote", "Edit");
  expect(await field(dialog, "Header 1: its value").inputValue()).toBe(`Bearer \${MCP_REMOTE_AUTHORIZATION}`);
  await button(dialog, "Timeouts and tools").click();
  await field(dialog, "Only these tools").fill("no-such-tool");
  await store("remote", { type: "http", url: remote.url });
  await button(dialog, "Save").click();
  await button(dialog, "Save over the other change").click();
  await expectText(server, /Tools unavailable.*Check its lists of tools/);

  await store("astray", { type: "http", url: `http://${guarded.host}/elsewhere` });
  const restarts: string[] = [];
  page.on("request", (request) => request.url().includes("fresh=true") && restarts.push(request.url()));
  await button(page, "Refresh").click();
  await expectText(item(page, "astray"), /Unreachable.*HTTP 404.*Check its URL/);
  await choose(page, "Actions for remote", "Switch off");
  await expectText(server, /Not started.*switched off/);
  await inspect(page, "servers");
  await choose(page, "Actions for astray", "Delete");
  await button(dialog, "Delete").click();
  await item(page, "astray").waitFor({ state: "detached" });
  expect(restarts).toHaveLength(1);
});

test("a server is authorised at its provider, once, and signed out again", async () => {
  const page = await app.newDevice(DESKTOP, [`http://${guarded.host}`]);
  await page.goto(await app.install.newSignInUrl());
  await page.getByRole("navigation").first().waitFor();
  await page.goto(`${PAGE}?error=access_denied&state=0`);
  await expectText(page.getByRole("note"), "Its provider says: access_denied");
  await page.getByRole("radio", { name: "Environment" }).check();
  const dialog = await addRemote(page, "guarded", guarded.url);
  await button(dialog, "Save").click();
  const server = item(page, "guarded");
  await expectText(server, /Environment.*Not authorised/);

  const finishes: string[] = [];
  page.on("request", (request) => request.url().endsWith("/server-authorisations") && finishes.push(request.url()));
  await button(server, "Authorise").click();
  await button(dialog, "Continue").click();
  await page.getByRole("link", { name: "Allow" }).click();
  await page.getByText("guarded is authorised.").waitFor();
  expect(new URL(page.url()).search).toBe("?scope=environment");
  await button(server, /^\d+ tools$/).click();
  const echo = await openForm(server, "echo");
  await field(echo, "message").fill("<b>Hello</b>");
  await button(echo, "Call").click();
  await expectText(echo.locator("pre"), "Echo: <b>Hello</b>");

  await choose(page, "Actions for guarded", "Sign out");
  await expectText(server, "Not authorised");
  expect(finishes).toHaveLength(1);
});

test("a viewer sees what is stored and why there is no more, and a nearer scope says that it goes over another", async () => {
  await store("twice", { type: "stdio", command: "true" });
  await store("twice", { type: "stdio", command: "false" }, "personal");
  await expectText(item(await app.open(PAGE), "twice").first(), /Team.*goes over it: Personal/);

  const page = await app.openAs(await (await operatorOf(app.install)).invite("Viewer", "viewer"), PAGE);
  await expectText(page.getByRole("note"), "cannot be shown. As a viewer, you can only read.");
  await expectText(item(page, "twice"), "Its state is not known");
  expect(await button(page, "Add a server").isDisabled()).toBe(true);
});

test("/mcp shows a task's servers, /hooks its hooks, and before a task they lead to the settings", async () => {
  await store("local", EVERYTHING_STDIO);
  const task = await DrivenTask.start(app.install, environment, [say("Done.")]);
  const page = await app.open(`/tasks/${task.id}`);
  await page.getByText("Done.", { exact: true }).waitFor();
  await field(page, "Follow-up").pressSequentially("/mcp\n");
  const panel = page.getByRole("tabpanel", { name: "MCP servers" });
  await expectText(item(panel, "absent"), "Not started");
  await button(item(panel, "local"), /^\d+ tools$/).click();
  await item(panel, "get-sum").getByRole("button").click();
  await expectText(item(panel, "get-sum"), "First number");
  await field(page, "Follow-up").pressSequentially("/hooks\n");
  await page.getByRole("tabpanel", { name: "Hooks" }).waitFor();
  await page.getByRole("tab", { name: "Tool calls" }).click();
  await page.getByRole("tabpanel", { name: "Tool calls" }).waitFor();

  const phone = await app.open(`/tasks/${task.id}?panel=servers`, PHONE);
  await expectText(item(phone, "local"), "Ready");
  await inspect(phone, "servers-panel");
  await phone.getByRole("link", { name: "Manage the servers" }).click();
  await button(phone, "Add a server").waitFor();

  await page.goto("/new");
  await page.getByRole("main").locator("textarea").pressSequentially("/mcp\n");
  await page.waitForURL(PAGE);
});
