import { afterAll, expect, test } from "vitest";
import { view } from "../../protocol/follow.ts";
import { call, gate, hang, httpError, run, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { socketWithToken } from "../support/socket.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall();
afterAll(() => slipway.close());
const { client, team } = slipway;
const remote = new Remote({ "api/AGENTS.md": "Rules of the API.\n", "web/AGENTS.md": "Rules of the site.\n" });
const environment = await slipway.publish(remote, { checks: ["test ! -e broken"] });

const api = (route, input = {}) => client.call(route.replace(" /", " /teams/:team/"), { team, ...input });
const start = (steps, options) => DrivenTask.start(slipway, environment, steps, options);
async function finished(steps = [say("Done.")], options = {}) {
  const task = await start(steps, options);
  await task.ended();
  return task;
}
const idsIn = async (place) =>
  (await api("GET /tasks", { query: { in: place, order: "rank" } })).tasks.map(({ id }) => id);
const inbox = async () =>
  (await api("GET /inbox")).items.map(({ task, unread }) => [task.id, task.attention.kind, unread]);
const mark = (task, body) => api("PUT /inbox/:task", { task: task.id, body });
const search = async (query, more) => (await api("GET /search", { query: { query, ...more } })).hits;
const marked = ({ excerpt }) => excerpt.map(({ text, matched }) => (matched ? `[${text}]` : text)).join("");

test("the inbox puts answers before failures before reviews, and its marks reach every device", async () => {
  const asks = call("exec_command", { cmd: "true", sandbox_permissions: "require_escalated", justification: "May I?" });
  const waiting = await start([asks, say("Thanks.")], { settings: { permissions: "ask" } });
  const request = await waiting.request();
  const failed = await finished([httpError(400)]);
  const unchecked = await finished([run("touch broken"), say("All tests pass.")]);
  const ready = await finished();
  const stopped = await start([hang()]);
  await stopped.call("POST /stop");
  await stopped.ended();
  await expect.poll(inbox).toEqual([
    [waiting.id, "answer", true],
    [unchecked.id, "failed", true],
    [failed.id, "failed", true],
    [ready.id, "review", true],
  ]);
  const { items, counts } = await api("GET /inbox", { query: { limit: 1 } });
  expect([items[0].task.attention.request, counts]).toEqual([
    request.id,
    { answer: 1, failed: 2, mention: 0, review: 1 },
  ]);

  let unread: string[] | undefined;
  const url = client.url("GET /teams/:team/socket", { team });
  const phone = view({ url, WebSocket: socketWithToken(slipway.token) }, (message) => {
    unread = message.unread ?? unread;
  });
  await expect.poll(() => unread).toHaveLength(4);
  await mark(ready, { mark: "read" });
  await mark(waiting, { mark: "done" });
  await mark(failed, { mark: "done" });
  await unchecked.call("PATCH", { body: { archived: true } });
  await expect.poll(() => unread).toEqual([]);
  expect(await inbox()).toEqual([
    [waiting.id, "answer", false],
    [ready.id, "review", false],
  ]);

  // A mark that was meant for an earlier cause does not cover a later one.
  const { since } = (await failed.call("GET")).attention;
  await slipway.followUp(failed.id, [say("Fixed.")]);
  await mark(failed, { mark: "read", since });
  await expect.poll(() => unread).toEqual([failed.id]);
  await waiting.call("DELETE");
  await api("PUT /inbox", { body: { mark: "done" } });
  expect(await inbox()).toEqual([]);
  phone.close();
});

test("a project gives its tasks an environment and a directory, and a task that moves takes the new one", async () => {
  const body = { name: "Back end", environment, directories: ["./api/", "web", "api"] };
  const back = await api("POST /projects", { body });
  const front = await api("POST /projects", { body: { name: "Front end", directories: ["web"] } });
  const absent = await api("POST /projects", { body: { name: "Mobile", directories: ["ios"] } });
  expect(back.directories).toEqual(["api", "web"]);
  await expect(start([], { project: front.id, environment: undefined })).rejects.toThrow("the project has no default");

  const pause = gate();
  const task = await start([run("pwd"), pause, say("Done.")], { project: back.id, environment: undefined });
  await pause.reached;
  await expect(task.call("PATCH", { body: { project: front.id } })).rejects.toMatchObject({ code: "turn_running" });
  pause.release();
  expect((await task.ended()).outputs[0]).toBe("/workspace/app/api");
  expect(JSON.stringify(task.script.requests[0].body)).toContain("Rules of the API.");

  await task.call("PATCH", { body: { project: front.id } });
  const moved = await slipway.followUp(task.id, [run("pwd")]);
  expect(moved.outputs[0]).toBe("/workspace/app/web");
  expect(JSON.stringify(moved.script.requests[0].body)).toContain("Rules of the site.");
  expect([await idsIn(back.id), await idsIn(front.id)]).toEqual([[], [task.id]]);

  await task.call("PATCH", { body: { project: absent.id } });
  const fallen = await slipway.followUp(task.id, [run("pwd")]);
  expect(fallen.outputs[0]).toBe("/workspace/app");
  expect(fallen.task.workingDirectory).toBe("/workspace/app");
  expect(fallen.entries.map(({ text }) => text).join()).toContain("The workspace has no directory ios");
});

test("groups, projects and tasks keep the order that they are given, and outlive what held them", async () => {
  const create = (name) => api("POST /groups", { body: { name }, idempotencyKey: name });
  const [now, later] = [await create("Now"), await create("Later")];
  await create("Now");
  await api("PATCH /groups/:group", { group: later.id, body: { name: "Soon", after: null } });
  const project = await api("POST /projects", { body: { name: "Docs", group: now.id } });
  await api("PATCH /projects/:project", { project: project.id, body: { after: null } });
  const outline = await api("GET /projects");
  expect([outline.groups.map(({ name }) => name), outline.projects[0]]).toEqual([["Soon", "Now"], project]);

  const tasks = [];
  for (const _ of "abc") tasks.push(await finished([say("Done.")], { group: now.id }));
  const [a, b, c] = tasks;
  expect(await idsIn(now.id)).toEqual([c.id, b.id, a.id]);
  await c.call("PATCH", { body: { after: a.id } });
  await a.call("PATCH", { body: { after: null } });
  await b.call("PATCH", { body: { after: c.id } });
  await c.call("PATCH", { body: { title: "Renamed" } });
  expect(await idsIn(now.id)).toEqual([a.id, c.id, b.id]);
  const { next } = await api("GET /tasks", { query: { in: now.id, order: "rank", limit: 2 } });
  expect((await api("GET /tasks", { query: { in: now.id, order: "rank", cursor: next } })).tasks[0].id).toBe(b.id);

  expect(await a.call("PATCH", { body: { project: project.id } })).toMatchObject({ project: project.id, group: null });
  await api("DELETE /groups/:group", { group: now.id });
  expect((await api("GET /projects")).projects[0].group).toBeNull();
  await api("DELETE /projects/:project", { project: project.id });
  expect(await idsIn("none")).toEqual(expect.arrayContaining([a.id, b.id, c.id]));
  await expect(a.call("PATCH", { body: { group: now.id } })).rejects.toMatchObject({ code: "not_found" });
});

test.each([["/etc"], ["C:\\code"], ["a/../../b"]])("%s is no working directory", async (directory) => {
  const creating = api("POST /projects", { body: { name: "Odd", directories: [directory] } });
  await expect(creating).rejects.toThrow(/directories\[0\] must/);
});

test("search finds pieces of titles and messages in any script, also while the turn runs", async () => {
  const pause = gate();
  const answer = 'I renamed getUserProfileById in ΟΔΟΣ.ts, 100% "quoted". 请修复登录页面的错误。';
  const task = await start([say(answer), run("echo onlyInOutput"), pause, say("Finished qz.")]);
  await task.call("PATCH", { body: { title: "登录 cleanup" } });
  await expect.poll(async () => (await search("登录")).map(({ source }) => source)).toEqual(["title", "agent"]);
  pause.release();
  const { entries } = await task.ended();

  const [hit] = await search("rprofileby");
  expect(marked(hit)).toContain("getUse[rProfileBy]Id");
  expect(hit).toMatchObject({ task: { id: task.id }, position: entries.find(({ text }) => text === answer).position });
  for (const query of ["错", "页面 renamed", "οδος", "0%", '"I renamed"', 'ted".', "“修复登录”"])
    expect(
      (await search(query)).map(({ position }) => position),
      query,
    ).toEqual([hit.position]);
  for (const query of ["登页", '"renamed I"', "onlyInOutput", "renamed absent", "g_tUser", "NEAR(", "\u0001"])
    expect(await search(query), query).toEqual([]);
  await expect.poll(async () => (await search("QZ", { task: task.id })).map(marked)).toEqual(["Finished [qz]."]);

  const first = await api("GET /search", { query: { query: "登录", limit: 1 } });
  const second = await api("GET /search", { query: { query: "登录", limit: 1, cursor: first.next } });
  expect([second.hits[0].source, second.next]).toEqual(["agent", null]);

  const fork = await task.call("POST /forks", { body: {} });
  await task.call("DELETE");
  await expect.poll(async () => (await search("页面")).map((found) => found.task.id)).toEqual([fork.id]);
});

test("a search refuses a cursor that it never gave", async () => {
  const query = { query: "e", cursor: "title-1e30" };
  const searching = slipway.client.call("GET /teams/:team/search", { team: slipway.team, query });
  await expect(searching).rejects.toMatchObject({ code: "invalid_request" });
});

test("the history filters by state, title, environment, time and the archive", async () => {
  const since = Date.now();
  const [failed, shelved] = [await finished([httpError(400)]), await finished()];
  await shelved.call("PATCH", { body: { title: "Übersicht", archived: true } });
  const found = async (query) => (await api("GET /tasks", { query: { since, ...query } })).tasks.map(({ id }) => id);
  expect(await found({ archived: "any", environment })).toEqual([shelved.id, failed.id]);
  expect(await found({ archived: "any", state: "failed" })).toEqual([failed.id]);
  expect(await found({ archived: "true", title: "über" })).toEqual([shelved.id]);
  expect(await found({ environment: "other" })).toEqual([]);
});
