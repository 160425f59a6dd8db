import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { limits } from "../../protocol/limits.ts";
import { listen } from "../../runner/egress/loopback.fixture.ts";
import { httpError, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { type Install, startInstall } from "../support/install.ts";
import { descendantsOf } from "../support/processes.ts";
import { type Mailbox, startPushService } from "../support/push-service.ts";

const service = await startPushService();
let install: Install;
let environment: string;

beforeAll(async () => {
  install = await startInstall(service.installOptions);
  environment = await install.publish(new Remote({ "a.txt": "a\n" }));
});
afterAll(async () => {
  await install.close();
  service.close();
});

/** A browser that has just signed in. */
async function signIn() {
  let cookie = "";
  async function call(route: string, body?: object): Promise<Response> {
    const [method, rest] = route.split(" ");
    const headers = { cookie, "content-type": "application/json" };
    return fetch(`${install.url}/api/v1${rest}`, { method, headers, body: JSON.stringify(body) });
  }
  const code = new URL(await install.newSignInUrl()).hash.slice(1);
  cookie = (await call("POST /session", { code })).headers.getSetCookie()[0].split(";")[0];
  return call;
}

async function subscribed(language = "en", mailbox: Mailbox = service.newMailbox()) {
  const call = await signIn();
  mailbox.serverKey = (await (await call("GET /push/key")).json()).publicKey;
  expect((await call("PUT /push/subscription", { ...mailbox.subscription, language })).status).toBe(200);
  return { call, mailbox };
}

/** Runs `sql` on the D1 database of the stopped install. */
function inDatabase(sql: string): object[] {
  const files = fs.globSync(path.join(install.data, "edge/state/d1/**/*.sqlite"));
  using database = new DatabaseSync(files.find((file) => !file.endsWith("metadata.sqlite")));
  return database.prepare(sql).all();
}

test("first uses at once agree on one key", async () => {
  const keys = await Promise.all(Array.from({ length: 5 }, () => install.client.call("GET /push/key", {})));
  expect(new Set(keys.map(({ publicKey }) => publicKey)).size).toBe(1);
});

test("each device that is still signed in gets one alert in its language, whatever the others' services do", async () => {
  const expired = await subscribed();
  const [english, chinese] = [await subscribed(), await subscribed("zh-CN")];
  const [busy, gone, refusing] = [await subscribed(), await subscribed(), await subscribed()];
  const [signedOut, turnedOff] = [await subscribed(), await subscribed()];
  await subscribed("en", english.mailbox);
  // The service worker renews a subscription without knowing the language.
  await chinese.call("PUT /push/subscription", chinese.mailbox.subscription);
  await signedOut.call("DELETE /session");
  await turnedOff.call("DELETE /push/subscription");
  busy.mailbox.refusals.push(503, 429);
  gone.mailbox.refusals.push(410);
  refusing.mailbox.refusals.push(403);

  await install.stop();
  const { endpoint } = expired.mailbox.subscription;
  inDatabase(
    `update credentials set expiresAt = 1 where hash = (select session from push_subscriptions where endpoint = '${endpoint}')`,
  );
  expect(inDatabase("select sealedPrivateKey from push_keys")).toEqual([
    { sealedPrivateKey: expect.stringMatching(/^[\w-]+\.\.[\w-]+\.[\w-]+\.[\w-]+$/) },
  ]);
  await install.start();

  const { id, task } = await install.runTask(environment, [say("Done.")]);
  await expect.poll(() => busy.mailbox.alerts).toHaveLength(1);
  const alert = { title: task.title, href: `/tasks/${id}`, tag: id, since: task.attention.since };
  expect(english.mailbox.alerts).toEqual([{ ...alert, body: "Ready for review\nUnverified", language: "en" }]);
  expect(chinese.mailbox.alerts).toEqual([{ ...alert, body: "等待审阅\n未经验证", language: "zh-CN" }]);
  expect(english.mailbox.attempts).toMatchObject([
    { ttl: "86400", urgency: "high", topic: expect.stringMatching(/^[\w-]{32}$/) },
  ]);
  const attempts = [busy, gone, refusing, signedOut, turnedOff, expired].map(({ mailbox }) => mailbox.attempts.length);
  expect(attempts).toEqual([3, 1, 1, 0, 0, 0]);
  expect((await gone.call("POST /push/test")).status).toBe(404);
  expect((await refusing.call("POST /push/test")).status).toBe(200);
});

test("a failure's alert gives the cause, and the longest title and cause fit in a message", async () => {
  const { mailbox } = await subscribed();
  const started = await install.startTask(environment, [httpError(400, { message: "错".repeat(5000) })]);
  const body = { title: "𠮷".repeat(100) };
  await install.client.call("PATCH /teams/:team/tasks/:task", { team: install.team, task: started.id, body });
  await expect.poll(() => mailbox.alerts).toMatchObject([{ ...body, body: expect.stringMatching(/^Failed\n.*错/s) }]);
});

test("a test goes to the one device, and says why it could not", async () => {
  const [own, other] = [await subscribed(), await subscribed()];
  await own.call("POST /push/test");
  expect(own.mailbox.alerts).toMatchObject([{ body: "Notifications work on this device." }]);
  expect(other.mailbox.attempts).toEqual([]);

  let connections = 0;
  const port = await listen(net.createServer(() => connections++));
  await own.call("PUT /push/subscription", { ...own.mailbox.subscription, endpoint: `https://127.0.0.1:${port}/` });
  expect((await (await own.call("POST /push/test")).json()).error).toMatchObject({
    code: "push_failed",
    message: expect.stringContaining(`--allow-private 127.0.0.1:${port}`),
  });
  expect(connections).toBe(0);
});

test("a subscription needs a browser's session, an https endpoint and real keys", async () => {
  const { subscription } = service.newMailbox();
  const byToken = install.client.call("PUT /push/subscription", { body: subscription });
  await expect(byToken).rejects.toMatchObject({ code: "forbidden" });

  const call = await signIn();
  const { endpoint, keys } = subscription;
  const offTheCurve = `B${"A".repeat(86)}`;
  for (const body of [
    { keys, endpoint: endpoint.replace("https", "http") },
    { endpoint, keys: { ...keys, auth: "short" } },
    { endpoint, keys: { ...keys, p256dh: offTheCurve } },
  ]) {
    expect((await call("PUT /push/subscription", body)).status).toBe(400);
  }
});

test("past the limit, the device that was renewed longest ago makes room", async () => {
  const [renewed, idle] = [await subscribed(), await subscribed()];
  await renewed.call("PUT /push/subscription", renewed.mailbox.subscription);
  for (let devices = 2; devices <= limits.pushDevices; devices++) await subscribed();
  expect((await idle.call("POST /push/test")).status).toBe(404);
  expect((await renewed.call("POST /push/test")).status).toBe(200);
});

/** The IPv4 ports on which a process listens. */
function portsOf(pid: number): number[] {
  const sockets = fs.globSync(`/proc/${pid}/fd/*`).map((file) => fs.statSync(file, { throwIfNoEntry: false })?.ino);
  const rows = fs.readFileSync(`/proc/${pid}/net/tcp`, "utf8").split("\n");
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter((cells) => cells[3] === "0A" && sockets.includes(Number(cells[9])))
    .map((cells) => Number.parseInt(cells[1].split(":")[1], 16));
}

test("with all of loopback opened, an endpoint still cannot be one of the install's inner ports", async () => {
  await install.restart({ args: ["--allow-private", "127.0.0.1"] });
  const { call, mailbox } = await subscribed();
  expect((await call("POST /push/test")).status).toBe(200);

  const workerd = descendantsOf(install.program.pid).find(({ command }) => /workerd serve/.test(command));
  const inner = [install.program.pid, workerd.pid].flatMap(portsOf).filter((port) => !install.url.endsWith(`:${port}`));
  expect(inner).toHaveLength(3);
  for (const port of inner) {
    await call("PUT /push/subscription", { ...mailbox.subscription, endpoint: `https://127.0.0.1:${port}/` });
    expect((await (await call("POST /push/test")).json()).error.message).toContain("is a private address");
  }
});
