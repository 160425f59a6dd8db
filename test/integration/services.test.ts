import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { run, say } from "../../runner/scripted/steps.ts";
import { DEV_SERVER } from "../support/dev-server.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { operatorOf } from "../support/people.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall({ args: ["--sleep-after", "2"] });
afterAll(() => slipway.close());

const environment = await slipway.publish(new Remote({ "server.js": DEV_SERVER }), {
  services: [
    { name: "web", command: "node server.js", port: 3000 },
    { name: "daemon", command: "(trap 'touch ~/clean; exit' TERM; sleep 600 & wait) & echo detached" },
    { name: "broken", command: "echo no such database; exit 2", port: 5432 },
  ],
  checks: ["curl -fsS localhost:3000/check"],
});

/** Every preview's name leads to the install. */
const createConnection = () => net.connect(new URL(slipway.url).port, "127.0.0.1");

async function ask(url, { body, ...options } = {}) {
  const [response] = await once(http.request(url, { ...options, createConnection }).end(body), "response");
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

/** Follows a preview's link, and gives its origin and its cookie. */
async function enter(link) {
  const { headers } = await ask(link);
  return { origin: new URL(headers.location).origin, cookie: headers["set-cookie"][0].split(";")[0] };
}

test("services are up for the agent's first command and for checks, have logs, and end in good order", async () => {
  const task = await DrivenTask.start(slipway, environment, [run("curl -fsS localhost:3000/first; touch new")]);
  const { outputs, turn, entries } = await task.ended();
  expect(outputs[0]).toContain('"url":"/first"');
  expect(turn.checks[0].status).toBe("passed");
  expect(entries.map((entry) => entry.text)).toContain("The service broken ended with status 2. no such database");
  expect(JSON.stringify(task.script.requests[0])).toContain("/slipway/given/service-web.log");

  await task.until(({ awake }) => !awake);
  expect((await task.call("GET /services")).services.map(({ status }) => status)).toEqual([
    "stopped",
    "stopped",
    "stopped",
  ]);
  const woken = await slipway.followUp(task.id, [run("ls ~/clean; curl -fsS localhost:3000/again > /dev/null")]);
  expect(woken.outputs).toEqual(["/home/agent/clean"]);
  const [serving, { log }] = await Promise.all([
    task.call("GET /services"),
    task.call("GET /services/:service/log", { service: "web" }),
  ]);
  expect(serving).toMatchObject({
    services: [{ status: "running" }, { status: "running" }, { exitCode: 2 }],
    ports: [3000],
  });
  expect(log).toContain("GET /again");
  expect(await slipway.output("task", "services", task.id, "--restart", "web")).toMatch(/web +running +3000/);
});

test("a preview wakes its task, carries pages, uploads and WebSockets, and is for those who may see the task", async () => {
  const operator = await operatorOf(slipway);
  const viewer = await operator.invite("Viewer", "viewer");
  const task = await DrivenTask.start(slipway, environment, [say("Done.")], { shared: true });
  await task.until(({ awake, status }) => status === "idle" && !awake);

  const link = (await slipway.output("task", "preview", task.id, "3000")).trim();
  const { origin, cookie } = await enter(link);
  expect(origin).toBe(`http://3000-${task.id}-${slipway.team}.localhost:${new URL(slipway.url).port}`);
  const upload = { method: "POST", body: Buffer.alloc(1_000_000), headers: { cookie: `own=1; ${cookie}`, origin } };
  const asked = JSON.parse((await ask(`${origin}/api/v1/account?a=b`, upload)).text);
  expect(asked).toMatchObject({
    url: "/api/v1/account?a=b",
    bytes: 1_000_000,
    headers: { cookie: "own=1", host: "localhost:3000", origin: "http://localhost:3000" },
  });
  expect((await ask(`${origin}/large`, { headers: { cookie } })).text).toHaveLength(3_000_000);

  expect((await ask(link)).headers["set-cookie"]).toBeUndefined();
  expect((await ask(origin)).status).toBe(401);
  expect((await ask(origin, { headers: { cookie, origin: "http://other.localhost" } })).status).toBe(403);
  expect((await ask(origin.replace("3000", "3001"), { headers: { cookie } })).status).toBe(401);
  const gateway = await enter((await task.call("POST /previews", { body: { port: 911 } })).url);
  expect(await ask(gateway.origin, { headers: { cookie: gateway.cookie } })).toMatchObject({
    status: 502,
    text: expect.stringContaining("Nothing listens"),
  });

  const headers = {
    cookie: (
      await enter(
        (
          await viewer.call("POST /teams/:team/tasks/:task/previews", { task: task.id, body: { port: 3000 } })
        ).url,
      )
    ).cookie,
  };
  expect((await ask(origin, { method: "POST", headers })).status).toBe(403);
  const [socket, own] = [headers, { cookie }].map((headers) => new WebSocket(origin, { headers, createConnection }));
  await Promise.all([once(socket, "open"), once(own, "open")]);
  const echoes = [];
  socket.on("message", (data) => echoes.push(data)).send("from a viewer");
  own.send("hello");
  expect(await once(own, "message")).toEqual([Buffer.from("hello"), false]);
  own.close();
  const closed = once(socket, "close");
  await task.call("PUT /sharing", { body: { shared: false } });
  await closed;
  expect(echoes).toEqual([]);
  expect((await ask(origin, { headers })).status).toBe(404);
});

test("a quiet stream keeps its task awake no longer than the browser stays", async () => {
  const task = await DrivenTask.start(slipway, environment, [say("Done.")]);
  await task.ended();
  const { origin, cookie } = await enter((await task.call("POST /previews", { body: { port: 3000 } })).url);
  const request = http.request(`${origin}/events`, { headers: { cookie }, createConnection }).end();
  const [response] = await once(request, "response");
  expect(String(await once(response, "data"))).toContain("data: hello");
  response.on("error", () => {}).destroy();
  await task.until(({ awake }) => !awake);
});

test("maintenance runs when lock files have changed, for a task and for its checks, and is no change of the task's", async () => {
  const remote = new Remote({ "go.sum": "one\n", "a.txt": "a\n" });
  const install = "cp go.sum installed; echo ran >> ~/runs";
  const name = await slipway.publish(remote, {
    setup: install,
    maintenance: install,
    checks: ["test $(wc -l < ~/runs) = 2"],
  });
  const look = run("cat installed ~/runs");
  remote.commit({ "a.txt": "b\n" });
  expect((await slipway.runTask(name, [look])).outputs).toEqual(["one\nran"]);

  remote.commit({ "go.sum": "two\n" });
  for (const _where of ["moved by the task", "moved in the standby"]) {
    const { outputs, entries, turn } = await slipway.runTask(name, [look, run("touch new")]);
    expect(outputs[0]).toBe("two\nran\nran");
    expect(entries.find(({ body }) => body.kind === "maintenance").body.check).toMatchObject({
      command: "go.sum",
      status: "passed",
    });
    expect([turn.changes.files, turn.checks[0].status]).toEqual([1, "passed"]);
  }
});
