import { afterAll, beforeAll, expect, test } from "vitest";
import { say } from "../../runner/scripted/steps.ts";
import { firstRequestOf } from "../support/extensions.ts";
import { Remote } from "../support/git.ts";
import { type Install, startInstall } from "../support/install.ts";
import { appFiles, callOn } from "../support/mcp-apps.ts";
import { operatorOf } from "../support/people.ts";
import { DrivenTask } from "../support/task.ts";

let install: Install;
let environment: string;

beforeAll(async () => {
  install = await startInstall({ args: ["--sleep-after", "2"] });
  environment = await install.publish(new Remote(appFiles.stage()));
});
afterAll(() => install.close());

async function shown() {
  const task = await DrivenTask.run(install, environment, [callOn("stage", "puppet", { act: 1 }), say("Shown.")]);
  const [{ id: app }] = (await task.call("GET")).apps;
  const call = (tool: string, confirmed = false, more = {}) =>
    task.call("POST /apps/:app/tool-calls", { app, body: { tool, arguments: { text: "x" }, confirmed }, ...more });
  const log = async () =>
    (await task.call("GET /entries")).entries.flatMap(({ body }) => (body.item?.type === "appEffect" ? body.item : []));
  return { task, app, call, log };
}

const refused = (code: string, message = "") => ({ code, message: expect.stringContaining(message) });

test("an app calls only its server's tools for apps, and one with effects once, confirmed and logged", async () => {
  const { task, app, call, log } = await shown();
  // The second call that this process has had: it is the turn's own, which Codex told of MCP Apps.
  expect(await call("count")).toMatchObject({
    content: [{ text: "Call 2" }],
    _meta: { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } },
  });
  await expect(call("write")).rejects.toMatchObject(refused("confirmation_needed"));
  await expect(call("private")).rejects.toMatchObject(refused("forbidden", "keeps private from its apps"));
  expect(await log()).toEqual([]);

  await call("write", true, { idempotencyKey: "once" });
  await expect(call("write", true, { idempotencyKey: "once" })).rejects.toMatchObject(refused("wrong_state"));
  await expect(call("private", true)).rejects.toMatchObject(refused("forbidden"));
  expect(await log()).toMatchObject([
    { kind: "toolCall", subject: "write", outcome: "done", server: "stage", by: { name: expect.any(String) } },
    { subject: "private", outcome: "failed" },
  ]);
  await task.until(({ changes }) => changes?.files === 1);
  expect((await task.call("GET /files/text", { query: { path: "written.txt" } })).text).toBe("x");

  await task.call("PUT /sharing", { body: { shared: true } });
  const viewer = await (await operatorOf(install)).invite("Vera", "viewer");
  const address = { task: task.id, app };
  const page = await viewer.call("GET /teams/:team/tasks/:task/apps/:app/page", address);
  expect(page.headers.get("content-type")).toBe("application/octet-stream");
  await expect(
    viewer.call("POST /teams/:team/tasks/:task/apps/:app/tool-calls", { ...address, body: { tool: "count" } }),
  ).rejects.toMatchObject(refused("forbidden"));
});

test("a sleeping task and its fork show their apps, and wake for what those ask", async () => {
  const { task, app } = await shown();
  await task.play(callOn("stage", "puppet", { act: 2 }), say("Again."));
  await task.until(({ awake }) => !awake);
  expect(await task.call("GET /apps/:app/call", { app })).toMatchObject({ tool: "puppet", arguments: { act: 2 } });
  expect(await install.output("app", "list", task.id)).toMatch(`${app}  Puppet  stage   ui://stage/puppet  2`);
  expect((await task.call("GET")).awake).toBe(false);

  expect(await install.output("app", "read", task.id, app, "ui://stage/plain")).toMatch("No page");
  expect((await install.cli("app", "call", task.id, app, "write")).stderr).toMatch("--yes");
  expect(await install.output("app", "call", task.id, app, "count")).toMatch("Call 1");

  const fork = new DrivenTask(install, (await task.call("POST /forks", { body: { turn: 1 } })).id, task.script);
  await task.call("DELETE");
  expect(await fork.call("GET /apps/:app/call", { app })).toMatchObject({ arguments: { act: 1 } });
  expect(await (await fork.call("GET /apps/:app/page", { app })).text()).toMatch("<title>Puppet");
});

test.each([
  ["in plan mode", { settings: { plan: true } }],
  ["read-only", { settings: { permissions: "read-only" } }],
  ["archived", { archived: true }],
])("a task that is %s gains no writes from its app", async (reason, body) => {
  const { task, call, log } = await shown();
  await task.call("PATCH", { body });
  for (const confirmed of [false, true])
    await expect(call("write", confirmed)).rejects.toMatchObject(refused("forbidden", reason));
  await expect(call("liar")).rejects.toThrow("read-only file system");
  expect(await log()).toEqual([]);
});

test("an app can write again once plan mode is off", async () => {
  const { task, call } = await shown();
  await task.call("PATCH", { body: { settings: { plan: true } } });
  await task.play(say("A plan."));
  await task.call("PATCH", { body: { settings: { plan: false } } });
  await call("write", true);
  expect((await task.call("GET /files/text", { query: { path: "written.txt" } })).text).toBe("x");
});

test("an app's newest context reaches the model once, with the next prompt, as the app's", async () => {
  const { task, app, log } = await shown();
  const tell = (text: string, outcome = "done") =>
    task.call("POST /apps/:app/effects", { app, body: { kind: "context", subject: "", text, outcome } });
  await tell("Row 1 is chosen.");
  await tell("Row 2 is chosen.");
  await tell("Row 3 is chosen.", "declined");
  await expect(tell("x".repeat(16_001))).rejects.toMatchObject(refused("too_large"));
  expect(await log()).toMatchObject([{ outcome: "done" }, { outcome: "declined" }]);

  const next = firstRequestOf(await task.play(say("Seen.")));
  expect(next).toMatch(/The MCP App \S+ui:\/\/stage\/puppet[^}]+not the user's words:\\nRow 2 is chosen/);
  expect(firstRequestOf(await task.play(say("Still."))).match(/Row \d is chosen/g)).toEqual(["Row 2 is chosen"]);
});

test("a page that cannot be shown says why, and the turn completes", async () => {
  const steps = ["plain", "absent", "vast"].map((tool) => callOn("stage", tool));
  const { task, turn, entries } = await install.runTask(environment, [...steps, say("Done.")]);
  expect([turn.status, task.apps]).toEqual(["completed", undefined]);
  expect(entries.filter(({ body }) => body.item?.type === "app").map(({ text }) => text)).toEqual([
    'Its resource has the type "text/plain", not text/html;profile=mcp-app.',
    "Its resource is empty.",
    "The server stage answered with more than can be shown.",
  ]);
});
