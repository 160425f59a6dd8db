import type { Page, WebSocketRoute } from "playwright-core";
import { afterEach, beforeAll, expect, test } from "vitest";
import { gate, patch, run, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import type { DrivenTask } from "../support/task.ts";
import { App, button, choose, expectText, field, PHONE, turn } from "./app.ts";
import { inspect, visit } from "./inspection.ts";
import { showSidebar, sidebar, sidebarOutline, sidebarRow, startTitled } from "./sidebar.ts";

const app = new App();
let environment: string;

beforeAll(async () => {
  const files = { "apps/web/a.txt": "a\n", "apps/api/b.txt": "b\n" };
  environment = await app.install.publish(new Remote(files), { name: "shop" });
});

afterEach(async () => {
  const { client, team } = app.install;
  const { tasks } = await client.call("GET /teams/:team/tasks", { team });
  const { projects, groups } = await client.call("GET /teams/:team/projects", { team });
  for (const { id } of tasks) await client.call("DELETE /teams/:team/tasks/:task", { team, task: id });
  for (const { id } of projects) await client.call("DELETE /teams/:team/projects/:project", { team, project: id });
  for (const { id } of groups) await client.call("DELETE /teams/:team/groups/:group", { team, group: id });
});

async function newProject(name: string, more: { group?: string; directories?: string[] } = {}): Promise<string> {
  const { client, team } = app.install;
  return (await client.call("POST /teams/:team/projects", { team, body: { name, ...more } })).id;
}

async function newGroup(name: string): Promise<string> {
  const { client, team } = app.install;
  return (await client.call("POST /teams/:team/groups", { team, body: { name } })).id;
}

/** An unknown branch ends a task before it needs Codex. */
async function idleTask(title: string, place: { project?: string; group?: string } = {}): Promise<DrivenTask> {
  const task = await startTitled(app.install, title, [], { environment, branch: "missing", ...place });
  await task.ended();
  return task;
}

function expectOutline(page: Page, names: string[]): Promise<void> {
  return expect.poll(() => sidebarOutline(page)).toEqual(names);
}

/** Holds a row over a point of another, from 0 at its top to 1 at its bottom, until the drop is announced. */
async function holdOver(page: Page, name: string, target: string, at: number, shown: string): Promise<void> {
  await sidebarRow(page, name).hover({ position: { x: 80, y: 15 } });
  await expect.poll(() => page.locator("[data-can-drag]").count()).toBe(1);
  await page.mouse.down();
  const box = await sidebarRow(page, target).boundingBox();
  if (!box) throw new Error(`${target} is not shown.`);
  await page.mouse.move(box.x + 90, box.y + box.height * at, { steps: 4 });
  await page.mouse.move(box.x + 95, box.y + box.height * at);
  await page.locator(`[data-drop=${shown}]`).waitFor();
}

async function drag(...movement: Parameters<typeof holdOver>): Promise<void> {
  await holdOver(...movement);
  await movement[0].mouse.up();
}

test("a project is made with an environment and ordered directories, and its tasks work in the first", async () => {
  const page = await app.open("/new");
  await button(sidebar(page), "New project").click();
  const dialog = page.getByRole("dialog");
  await field(dialog, "Name").fill("Storefront");
  await field(dialog, "Default environment").selectOption("shop");
  for (const path of ["apps/api", "../outside", "./apps/web/"]) {
    await button(dialog, "Add a directory").click();
    await page.keyboard.type(path);
  }
  await page.keyboard.press("Enter");
  await expectText(dialog.getByRole("alert"), "Directory 2 must stay inside the repository");
  await button(dialog, "Remove directory 2").click();
  await button(dialog, "Move directory 2 up").click();
  await button(dialog, "Create").click();

  await sidebar(page).getByRole("link", { name: "New task in Storefront" }).click();
  const script = app.install.model.script([run("echo *"), say("Listed.")]);
  await field(page, "Prompt").fill(script.prompt);
  await button(page, "Send").click();
  await expectText(turn(page, 1), "Listed.");
  expect(script.outputs).toEqual(["a.txt"]);
  await expectOutline(page, ["Projects", " Storefront", `  ${script.prompt}`, "Recent"]);

  await sidebar(page).getByRole("img", { name: "Completed" }).waitFor();
  await choose(page, "Task actions", "Change the working directory");
  await button(dialog, "apps/api").click();
  await button(dialog, "Save").click();
  await dialog.waitFor({ state: "detached" });
  const task = new URL(page.url()).pathname.replace("/tasks/", "");
  expect((await app.install.followUp(task, [run("echo *")])).outputs).toEqual(["b.txt"]);
});

test("dragging reorders and moves tasks, projects and groups, and another device follows", async () => {
  const [clients] = [await newGroup("Clients"), await newGroup("Internal")];
  const [web] = [await newProject("Web"), await newProject("Api")];
  await idleTask("One", { project: web });
  await idleTask("Two", { project: web });
  await idleTask("Loose", { group: clients });
  const [page, other] = await Promise.all([app.open("/new"), app.open("/new")]);
  const order = ["Projects", " Clients", "  Loose", " Internal", " Web", "  Two", "  One", " Api", "Recent"];
  await expectOutline(page, order);

  await drag(page, "Loose", "Two", 0.8, "bottom");
  await expectOutline(page, [
    "Projects",
    " Clients",
    " Internal",
    " Web",
    "  Two",
    "  Loose",
    "  One",
    " Api",
    "Recent",
  ]);
  await drag(page, "One", "Recent", 0.7, "around");
  await expectOutline(page, [
    "Projects",
    " Clients",
    " Internal",
    " Web",
    "  Two",
    "  Loose",
    " Api",
    "Recent",
    " One",
  ]);
  await drag(page, "Web", "Internal", 0.5, "around");
  await expect.poll(() => sidebarOutline(page)).toContain("   Two");
  await drag(page, "Api", "Web", 0.2, "top");
  await expect.poll(() => sidebarOutline(page)).toContain("  Api");
  await drag(page, "Clients", "Two", 0.5, "bottom");
  await expectOutline(other, [
    "Projects",
    " Internal",
    "  Api",
    "  Web",
    "   Two",
    "   Loose",
    " Clients",
    "Recent",
    " One",
  ]);
});

test("a running task cannot change its project, and each way to move it says why", async () => {
  const [web] = [await newProject("Web"), await newProject("Api", { directories: ["apps/api"] })];
  const working = gate();
  const task = await startTitled(app.install, "Busy", [working, say("Done.")], { environment, project: web });
  await working.reached;
  const page = await app.open(`/tasks/${task.id}`);
  await holdOver(page, "Busy", "Api", 0.5, "around");
  expect(await page.locator("[data-drop]").getAttribute("data-refusal")).toMatch("Only an idle task");
  await page.mouse.up();
  await button(page, "Task actions").click();
  await button(page, /^Move to… Only an idle task/).waitFor();

  working.release();
  await button(page, "Move to…").click();
  await expectOutline(page, ["Projects", " Web", "  Busy", " Api", "Recent"]);
  await button(page.getByRole("dialog"), /^Api/).click();
  await expectOutline(page, ["Projects", " Web", " Api", "  Busy", "Recent"]);
  expect((await app.install.followUp(task.id, [run("echo *")])).outputs).toEqual(["b.txt"]);
});

test("on a phone, menus create, rename, reorder, move and delete, and deleting keeps the tasks", async () => {
  const project = await newProject("Web");
  await idleTask("One", { project });
  await idleTask("Two", { project });
  const page = await app.open("/new", PHONE);
  await showSidebar(page);
  await choose(page, "Add a project or group", "New group");
  await field(page, "Name").fill("Clients");
  await button(page, "Create").tap();
  // The rows move when the team's socket tells of a change, which can be after its dialog has closed.
  await expectOutline(page, ["Projects", " Clients", " Web", "  Two", "  One", "Recent"]);
  await choose(page, "Actions for Web", "Move to…");
  const moving = page.getByRole("dialog", { name: "Move the project" });
  await moving.waitFor();
  await inspect(page, "move");
  await button(moving, "Clients").tap();
  await expectOutline(page, ["Projects", " Clients", "  Web", "   Two", "   One", "Recent"]);
  await choose(page, "Actions for Clients", "Rename");
  await field(page, "Name").fill("<b>客户</b>");
  await button(page, "Save").tap();
  await choose(page, "Actions for Two", "Move down");
  await expectOutline(page, ["Projects", " <b>客户</b>", "  Web", "   One", "   Two", "Recent"]);

  await choose(page, "Actions for <b>客户</b>", "Delete");
  await button(page, "Delete").tap();
  await expectOutline(page, ["Projects", " Web", "  One", "  Two", "Recent"]);
  await choose(page, "Actions for Web", "Delete");
  await button(page, "Delete").tap();
  await expect.poll(async () => (await sidebarOutline(page)).sort()).toEqual([" One", " Two", "Projects", "Recent"]);
});

test("the keyboard alone walks, folds and reorders, and a folded project shows what needs me", async () => {
  const [web] = [await newProject("Web"), await newProject("Api")];
  await idleTask("One", { project: web });
  const page = await app.open("/new");
  const press = async (...keys: string[]): Promise<void> => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await sidebarRow(page, "One").waitFor();
  await button(sidebar(page), "Projects").focus();
  await press("ArrowDown", "ArrowDown", "ArrowLeft", "ArrowLeft");
  await sidebarRow(page, "Web").getByRole("img", { name: "Unread" }).waitFor();
  await press("Tab", "Tab", "Enter");
  await button(page, "Move down").waitFor();
  await press("End", "ArrowUp", "Enter");
  await expectOutline(page, ["Projects", " Api", " Web", "Recent"]);
  expect(await page.locator(":focus").getAttribute("aria-label")).toBe("Actions for Web");

  await page.reload();
  const options = { environment, project: web, settings: { permissions: "read-only" } } as const;
  await startTitled(app.install, "Asks", [patch("*** Add File: c.txt\n+c")], options);
  await sidebarRow(page, "Web").getByRole("img", { name: "Needs you" }).waitFor();
  await expectOutline(page, ["Projects", " Api", " Web", "Recent"]);
});

test("a project's tasks catch up with what changed while the device was offline", async () => {
  const [web, api] = [await newProject("Web"), await newProject("Api")];
  const [moved, archived] = [await idleTask("Moved", { project: web }), await idleTask("Gone", { project: web })];
  const page = await app.open("/icon.svg");
  const sockets: WebSocketRoute[] = [];
  let isAway = false;
  await page.routeWebSocket(/socket/, (socket) =>
    isAway ? socket.close() : sockets.push(socket, socket.connectToServer()),
  );
  await page.goto("/new");
  await expectOutline(page, ["Projects", " Web", "  Gone", "  Moved", " Api", "Recent"]);
  isAway = true;
  await Promise.all(sockets.map((socket) => socket.close()));
  await page.getByText("Offline, and reconnecting.").waitFor();

  await moved.call("PATCH", { body: { project: api } });
  await archived.call("PATCH", { body: { archived: true } });
  isAway = false;
  await expectOutline(page, ["Projects", " Web", " Api", "  Moved", "Recent"]);
});

test("the sidebar, its menu and the project dialog pass inspection", async () => {
  const group = await newGroup("Clients");
  const project = await newProject("Storefront", { group, directories: ["apps/web", "apps/api"] });
  await newProject("A project with a name that is far too long for its row");
  await idleTask("Upgrade the payment library", { group });
  await idleTask("Why is the nightly build slow?");
  const steps = [patch("*** Add File: c.txt\n+c"), say("Done.")];
  await (await startTitled(app.install, "Fix the rounding in the basket", steps, { environment, project })).ended();
  await visit(app, "project", "/new", async (page) => {
    await showSidebar(page);
    await button(page, "Actions for Fix the rounding in the basket").click();
    await button(page, "Copy a link").waitFor();
    await inspect(page, "sidebar");
    await page.keyboard.press("Escape");
    await choose(page, "Actions for Storefront", "Rename or edit");
    await field(page, "Directory 2").waitFor();
  });
});
