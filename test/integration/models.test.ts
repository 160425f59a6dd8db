import { spawnSync } from "node:child_process";
import http from "node:http";
import { afterAll, afterEach, expect, onTestFinished, test } from "vitest";
import { sample } from "../../protocol/sample.ts";
import { gate, run, say } from "../../runner/scripted/steps.ts";
import { CHATGPT_ACCOUNT, startChatGpt } from "../support/chatgpt.ts";
import { Remote } from "../support/git.ts";
import { MODEL_KEY, startInstall } from "../support/install.ts";
import { operatorOf } from "../support/people.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { relayToModel } from "../support/relay.ts";
import { startRunner } from "../support/runner.ts";
import { DrivenTask } from "../support/task.ts";

/** Any provider: it notes each request, and has the scripted model answer those for Codex. */
const seen: { url: string; key: string }[] = [];
const provider = http.createServer((request, response) => {
  const { url = "", headers } = request;
  const key = String(headers["api-key"] ?? headers["x-api-key"] ?? headers.authorization);
  seen.push({ url, key });
  if (url.startsWith("/moved")) return response.writeHead(307, { location: `${closedUrl}/v1/messages` }).end();
  if (key.includes("wrong")) return response.writeHead(401).end(JSON.stringify({ error: { message: `Bad ${key}` } }));
  if (!url.endsWith("/responses")) return response.end(url.endsWith("/messages") ? '{"content":[]}' : '{"choices":[]}');
  relayToModel(slipway.model.url, MODEL_KEY, request, response);
});
const providerHost = `127.0.0.1:${await listenOnLoopback(provider)}`;

/** A private address that the operator has not allowed. */
let trespasses = 0;
const closed = http.createServer((_, response) => response.end(String(++trespasses)));
const closedUrl = `http://127.0.0.1:${await listenOnLoopback(closed)}`;

const chatGpt = await startChatGpt();
const slipway = await startInstall({
  ...chatGpt.options,
  args: [...chatGpt.options.args, "--allow-private", providerHost],
});
chatGpt.answerWith(slipway.model.url, MODEL_KEY);
afterAll(async () => {
  await slipway.close();
  for (const server of [provider, closed]) server.close().closeAllConnections();
  chatGpt.close();
});
const operator = await operatorOf(slipway);
const [member, admin, environment] = await Promise.all([
  operator.invite("Member"),
  operator.invite("Admin", "admin"),
  slipway.publish(new Remote({ "a.txt": "a\n" })),
]);

const keyed = (apiKey: string) => ({ kind: "responses", baseUrl: `http://${providerHost}/v1`, apiKey });
const keysSince = (): string[] => seen.splice(0).map(({ key }) => key.replace("Bearer ", ""));

function filesHolding(directory: string, text: string): string[] {
  const { stdout } = spawnSync("grep", ["-rlF", "--devices=skip", "--", text, directory], { encoding: "utf8" });
  return stdout.split("\n").filter(Boolean);
}

afterEach(async () => {
  seen.length = 0;
  await operator.call("DELETE /teams/:team/personal-connections/:slot", { slot: "codex" });
});

test("each kind of connection is tried in its own API, and its key never comes back", async () => {
  const apiKey = `secret-${crypto.randomUUID()}`;
  const baseUrl = `http://${providerHost}/v1`;
  const pasted = `http://${providerHost}/openai/responses?api-version=2025-04-01-preview`;
  for (const body of [
    { kind: "azure", baseUrl: pasted, model: "deployment" },
    { kind: "anthropic", baseUrl, model: "planner" },
    { kind: "chat", baseUrl, model: "talker" },
  ]) {
    const { slot } = await member.call("PUT /teams/:team/personal-connections", { body: { ...body, apiKey } });
    expect(await member.call("POST /teams/:team/personal-connections/test", { body: { slot } })).toEqual({
      problem: null,
    });
    const connection = { ...body, apiKey: `wrong-${apiKey}` };
    const { problem } = await member.call("POST /teams/:team/personal-connections/test", { body: { connection } });
    expect(problem).toMatchObject({ code: "model_key_rejected", message: expect.not.stringContaining(apiKey) });
  }
  expect(seen.filter(({ key }) => !key.includes("wrong"))).toEqual([
    { url: "/openai/v1/responses", key: apiKey },
    { url: "/v1/messages", key: apiKey },
    { url: "/v1/chat/completions", key: `Bearer ${apiKey}` },
  ]);
  const { connections } = await member.call("GET /teams/:team/connections");
  expect(connections.filter(({ personal }) => personal)).toHaveLength(3);
  expect(JSON.stringify(connections)).not.toContain(apiKey);
  expect((await admin.call("GET /teams/:team/connections")).connections).toMatchObject([{ personal: false }]);
  expect(filesHolding(slipway.data, apiKey)).toEqual([]);
  await member.call("DELETE /teams/:team/personal-connections/:slot", { slot: "codex" });
});

test("a tenant's address reaches nothing private, from the edge or a runner, nor by a redirect", async () => {
  const trying = async (kind: string, baseUrl: string) => {
    const connection = { kind, baseUrl, apiKey: "key", model: "model" };
    return (await admin.call("POST /teams/:team/connections/test", { body: { connection } })).problem;
  };
  for (const kind of ["responses", "anthropic"]) {
    for (const url of [closedUrl, closedUrl.replace("127.0.0.1", "localhost")])
      expect(await trying(kind, `${url}/v1`)).toMatchObject({ code: "address_refused" });
    expect((await trying(kind, `http://${providerHost}/moved`))?.message).toContain("redirects");
  }
  const name = "trespass";
  await admin.call("POST /teams/:team/environments", {
    body: { name, draft: { repositories: [{ url: `${closedUrl}/a.git` }] } },
  });
  expect((await slipway.build(name)).status).toBe("failed");
  expect(trespasses).toBe(0);
});

test("a personal connection pays only for its owner's turns", async () => {
  await admin.call("PUT /teams/:team/connections", { body: keyed("teams") });
  await operator.call("PUT /teams/:team/personal-connections", { body: keyed("own") });
  const task = await DrivenTask.start(slipway, environment, [say("Private.")]);
  const colleagueSends = (mode: string) =>
    member.call("POST /teams/:team/tasks/:task/messages", {
      task: task.id,
      body: { prompt: `Words to ${mode}`, mode },
    });
  await task.ended();
  expect(keysSince()).toEqual(["own"]);

  await task.call("PUT /sharing", { body: { shared: true } });
  await slipway.followUp(task.id, [say("Shared.")]);
  expect(keysSince()).toEqual(["teams"]);

  await operator.call("PATCH /teams/:team/personal-connections/:slot", {
    slot: "codex",
    body: { inSharedTasks: true },
  });
  await task.ended((await colleagueSends("queue")).turn);
  expect(keysSince()).toEqual(["teams"]);

  const hold = gate();
  const earlier = slipway.model.requests.length;
  await task.send([hold, run("true"), run("true"), run("true"), say("Steered.")]);
  await hold.reached;
  await colleagueSends("steer");
  hold.release();
  await task.until(({ status, queue }) => status === "idle" && queue.length === 0);
  const keys = keysSince();
  const isSteered = (index: number): boolean =>
    JSON.stringify(slipway.model.requests[earlier + index].body).includes("Words to steer");
  expect(keys[0]).toBe("own");
  expect(new Set(keys.filter((_, index) => isSteered(index)))).toEqual(new Set(["teams"]));
});

test("a key that is deleted stops the turn that was using it", async () => {
  await admin.call("PUT /teams/:team/connections", { body: keyed("teams") });
  const hold = gate();
  const task = await DrivenTask.start(slipway, environment, [hold]);
  await hold.reached;
  await admin.call("DELETE /teams/:team/connections/:slot", { slot: "codex" });
  expect((await task.ended()).turn.problem?.code).toBe("model_missing");
});

async function signInWithChatGpt() {
  const { code, secret, url } = await admin.call("POST /teams/:team/connections/chatgpt");
  expect(url).toBe(`${chatGpt.url}/codex/device`);
  const poll = async (who = admin) =>
    (await who.call("PUT /teams/:team/connections/chatgpt", { body: { secret } })).connection;
  expect(await poll()).toBeNull();
  chatGpt.approve(code);
  await expect(poll(operator)).rejects.toMatchObject({ code: "wrong_state" });
  return poll();
}

test("five tasks on two runners under one ChatGPT sign-in outlive its token with one refresh", async () => {
  expect(await signInWithChatGpt()).toMatchObject({ kind: "chatgpt", account: CHATGPT_ACCOUNT.email, keyEnding: "" });
  const second = await startRunner(slipway, { args: ["--launcher", "embedded"] });
  onTestFinished(() => second.close());
  await operator.call("PATCH /teams/:team/runners/:runner", { runner: second.id, body: { labels: ["second"] } });
  const elsewhere = await slipway.publish(sample.repositoryUrl, { runnerLabels: ["second"] });

  const holds = Array.from({ length: 5 }, gate);
  const look = run("env; cat $CODEX_HOME/*.json $CODEX_HOME/config.toml /proc/[0-9]*/environ");
  const tasks = await Promise.all(
    holds.map((hold, index) =>
      DrivenTask.start(slipway, index < 3 ? environment : elsewhere, [hold, look, say("Done.")]),
    ),
  );
  await Promise.all(holds.map(({ reached }) => reached));
  chatGpt.expireAccess();
  for (const hold of holds) hold.release();
  const played = await Promise.all(tasks.map((task) => task.ended()));

  expect(played.map(({ turn }) => turn.status)).toEqual(Array(5).fill("completed"));
  expect(chatGpt.refreshes).toBe(1);
  expect(chatGpt.accepted[0]?.version).toMatch(/^\d+\.\d+/);
  for (const token of chatGpt.tokens) {
    expect(JSON.stringify(played)).not.toContain(token);
    expect([slipway.data, second.data].flatMap((directory) => filesHolding(directory, token))).toEqual([]);
  }
  expect(await member.call("GET /teams/:team/connections/chatgpt/limits")).toMatchObject({
    plan: "pro",
    windows: [{ usedPercent: 42, seconds: 18_000 }, { usedPercent: 7 }],
  });
});

test("a ChatGPT sign-in that has ended says so, and is not tried again", async () => {
  await signInWithChatGpt();
  chatGpt.endSignIns();
  const before = chatGpt.refreshes;
  for (const _ of ["first", "second"]) {
    const { turn } = await slipway.runTask(environment, [say("Never.")]);
    expect(turn.problem?.message).toBe("ChatGPT has ended this connection's sign-in.");
  }
  expect(chatGpt.refreshes).toBe(before + 1);
  expect((await admin.call("GET /teams/:team/connections")).connections).toMatchObject([{ signedOut: true }]);
});
