import { randomBytes } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { Readable } from "node:stream";
import { json, text } from "node:stream/consumers";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { limits } from "../../protocol/limits.ts";
import { hang, run, say } from "../../runner/scripted/steps.ts";
import { addAutomation } from "../support/automations.ts";
import { BareRunner, MODELS } from "../support/bare-runner.ts";
import { startChatGpt } from "../support/chatgpt.ts";
import { DEV_SERVER } from "../support/dev-server.ts";
import { Remote } from "../support/git.ts";
import { startGitServer } from "../support/git-server.ts";
import { Journal } from "../support/journal.ts";
import { bearer, PlainSocket } from "../support/knock.ts";
import { LINEAR_APP, Linear } from "../support/linear.ts";
import { type Colleague, operatorOf } from "../support/people.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { RunnerNode } from "../support/runner.ts";
import { startStrictPlatform } from "../support/strict-platform.ts";
import { DrivenTask } from "../support/task.ts";
import { readZip } from "../support/zip.ts";

const MB = 1024 * 1024;

const endlessForge = http.createServer((_, response) => {
  const spaces = Buffer.alloc(64 * 1024, " ");
  new Readable({
    read() {
      this.push(spaces);
    },
  }).pipe(response);
});
const forgeHost = `127.0.0.1:${await listenOnLoopback(endlessForge)}`;
const [chatGpt, gitServer, linear] = await Promise.all([startChatGpt(), startGitServer(), new Linear().listen()]);
const slipway = await startStrictPlatform({
  allowPrivate: [forgeHost, linear.host, new URL(chatGpt.url).host],
  env: chatGpt.options.env,
});
const operator = await operatorOf(slipway);
afterAll(async () => {
  await slipway.close();
  for (const server of [chatGpt, gitServer, linear]) server.close();
  endlessForge.close().closeAllConnections();
});
afterEach(async () => {
  await slipway.impose({});
  expect(await slipway.breaches()).toEqual([]);
});

const refused = (code: string) => expect.objectContaining({ code });
const callsTo = async (name: string): Promise<number> => (await slipway.tally()).calls[name] ?? 0;
const many = <Item>(length: number, make: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => make(index));
const variablesOf = (count: number, letter: string) =>
  Object.fromEntries(many(count, (index) => [`V${index}`, letter.repeat(limits.variableCharacters)]));

async function ended({ client, team, token }: Colleague, build: string) {
  const journal = new Journal(client.url("GET /teams/:team/builds/:build/socket", { team, build }), token);
  return journal.until(({ head }) => head.endedAt).finally(() => journal.close());
}

/** Has a bare runner say that it has built an environment, and publishes that. */
async function publishOn(runner: BareRunner, owner: Colleague, environment: string, draft = {}): Promise<void> {
  await owner.call("POST /teams/:team/environments", {
    body: { name: environment, draft: { scriptedModel: true, ...draft } },
  });
  const { id: build } = await owner.call("POST /teams/:team/environments/:environment/builds", { environment });
  const base = { branch: "main", commit: null };
  (await runner.take()).link.report({ type: "buildEnded", base, snapshot: null, models: MODELS, problem: null });
  await ended(owner, build);
  await owner.call("POST /teams/:team/environments/:environment/publish", { environment });
}

describe("a team with more waiting tasks than two batches of calls", () => {
  const TASKS = 110;
  /** Well within 16, and less than a chain would reach that grew with each batch. */
  const DEPTH = 8;
  let [crowd, lent, groups]: [Colleague, BareRunner, string[]] = [];
  const vouch = (vouched: boolean) => operator.call("PATCH /operator/teams/:id", { id: crowd.team, body: { vouched } });
  const held = async () => (await operator.call("GET /teams/:team/runners")).runners[0].held;
  const tasksIn = async (group: string) => (await crowd.call("GET /teams/:team/tasks", { query: { in: group } })).tasks;

  beforeAll(async () => {
    [crowd, lent] = [await operator.found("Crowd"), await BareRunner.start(slipway, { hello: { capacity: 60 } })];
    await vouch(true);
    await publishOn(lent, crowd, "app");
    await vouch(false);
    await crowd.call("PUT /teams/:team/limits", { body: { team: { turns: 1 } } });
    groups = await Promise.all(
      ["A", "B"].map(async (name) => (await crowd.call("POST /teams/:team/groups", { body: { name } })).id),
    );
    for (let index = 0; index < TASKS; index++)
      await crowd.call("POST /teams/:team/tasks", {
        body: { environment: "app", prompt: "Wait.", group: groups[index % 2] },
      });
  });
  afterAll(async () => {
    await operator.call("DELETE /teams/:team/runners/:runner", { runner: lent.id });
    lent[Symbol.dispose]();
  });
  afterEach(async () => {
    expect((await slipway.tally()).deepest).toBeLessThanOrEqual(DEPTH);
  });

  test("all are admitted when its limit on turns is raised", async () => {
    await slipway.impose({ latencyMs: 10 });
    await crowd.call("PUT /teams/:team/limits", { body: { team: { turns: TASKS } } });
    await expect.poll(() => callsTo("TASKS.waiting")).toBeGreaterThanOrEqual(TASKS - 1);
  });

  test("all move to a pool that it is lent", async () => {
    await slipway.impose({ latencyMs: 10 });
    await vouch(true);
    await expect.poll(() => callsTo("POOLS.request")).toBeGreaterThanOrEqual(TASKS);
    await expect.poll(held).toBe(60);
  });

  test("a batch has left that pool's runner when the loan is ended, nothing takes its place, and the rest follow", async () => {
    await slipway.impose({ faults: [{ at: "TASKS.reconsiderPool", kind: "stall", times: TASKS }] });
    await vouch(false);
    expect(await held()).toBeLessThanOrEqual(10);
    await expect.poll(held).toBe(0);
    await expect.poll(() => callsTo("POOLS.request")).toBeGreaterThanOrEqual(TASKS);
  });

  test("it can enrol a runner, for which all look at their pool again", async () => {
    const { token } = await crowd.call("POST /teams/:team/enrolment-tokens", { body: {} });
    await slipway.impose({ latencyMs: 10 });
    await crowd.call("POST /runners", { body: { token, name: "more" } });
    await expect.poll(() => callsTo("TASKS.reconsiderPool")).toBeGreaterThanOrEqual(TASKS);
  });

  test("work whose alarm was given up goes on when its object next starts", async () => {
    await slipway.impose({ losesAlarms: true });
    await crowd.call("DELETE /teams/:team/groups/:group", { group: groups[0] });
    await expect.poll(() => callsTo("TEAMS.alarm lost")).toBeGreaterThan(0);
    expect(await tasksIn(groups[0])).toHaveLength(5);
    await slipway.deploy();
    await slipway.impose({});
    await expect.poll(() => tasksIn(groups[0])).toEqual([]);
  });

  test("an alarm ends while a job that it started is still waiting", async () => {
    await slipway.impose({ faults: [{ at: "TASKS.leave", kind: "stall", after: 50 }] });
    await crowd.call("DELETE /teams/:team/groups/:group", { group: groups[1] });
    await expect.poll(() => callsTo("faults")).toBe(1);
    const ended = await callsTo("TEAMS.alarm ended");
    await expect.poll(() => callsTo("TEAMS.alarm ended")).toBeGreaterThan(ended);
    expect(await tasksIn(groups[1])).toHaveLength(1);
  });

  test("its export takes a few subrequests for each task", async () => {
    const archive = readZip(Buffer.from(await (await crowd.call("GET /teams/:team/export")).bytes()));
    expect(Object.keys(archive).filter((name) => name.endsWith("/task.json"))).toHaveLength(TASKS);
    expect((await slipway.tally()).mostSubrequests).toBeLessThan(6 * TASKS);
  });

  test("it can be deleted", async () => {
    await crowd.call("DELETE /teams/:team", { query: { name: "Crowd" } });
    await expect.poll(() => callsTo("POOLS.dissolve")).toBe(1);
  });
});

describe("a passing failure", () => {
  const follow = async (person: Colleague): Promise<PlainSocket> => {
    const socket = new PlainSocket(
      person.client.url("GET /teams/:team/socket", { team: person.team }),
      bearer(person.token),
    );
    await socket.hears();
    return socket;
  };

  test("does not leave a removed member's socket open", async () => {
    const member = await operator.invite("Leaving");
    using socket = await follow(member);
    await slipway.impose({ faults: [{ at: "TEAMS.review", kind: "retryable", times: 2 }] });
    await operator.call("DELETE /teams/:team/members/:person", { person: member.id });
    await socket.closed;
    expect(await callsTo("TEAMS.review")).toBe(3);
  });

  test("does not keep a change of secrets from running work, unless the object is overloaded", async () => {
    const save = () =>
      operator.call("PUT /teams/:team/values", { body: { values: [{ kind: "variable", name: "A", value: "a" }] } });
    await slipway.impose({ faults: [{ at: "TEAMS.provisionsChanged", kind: "retryable" }] });
    await save();
    expect(await callsTo("TEAMS.provisionsChanged")).toBe(2);
    await slipway.impose({ faults: [{ at: "TEAMS.provisionsChanged", kind: "overloaded" }] });
    await expect(save()).rejects.toEqual(refused("edge_unreachable"));
    expect(await callsTo("TEAMS.provisionsChanged")).toBe(1);
  });

  test("of an object or of D1 is answered as one that clients try again", async () => {
    for (const fault of [
      { at: "TEAMS.listTasks", kind: "retryable" },
      { at: '"credentials"', kind: "d1" },
    ]) {
      await slipway.impose({ faults: [fault] });
      await expect(operator.call("GET /teams/:team/tasks")).rejects.toEqual(refused("edge_unreachable"));
    }
  });

  test("costs a runner neither its enrolment token nor its own", async () => {
    const owner = await operator.found("Enrolling");
    const { token } = await owner.call("POST /teams/:team/enrolment-tokens", { body: {} });
    const enrol = () => owner.call("POST /runners", { body: { token, name: "new", labels: ["gpu"] } });
    const faults = [
      { at: 'insert into "runners"', kind: "d1" },
      { at: "POOLS.change", kind: "retryable" },
      { at: "POOLS.reconsider", kind: "overloaded" },
    ];
    await slipway.impose({ faults });
    await expect(enrol()).rejects.toEqual(refused("edge_unreachable"));
    const { id } = await enrol();
    expect((await owner.call("GET /teams/:team/runners")).runners).toMatchObject([{ id, labels: ["gpu"] }]);
    await expect(enrol()).rejects.toEqual(refused("unauthenticated"));
  });

  test("does not fail a chat's answer", async () => {
    await slipway.impose({ faults: [{ at: 'from "environments" inner join', kind: "d1" }] });
    const { id: chat } = await operator.call("POST /teams/:team/chats", {
      body: { prompt: "Hello", scriptedModel: true },
    });
    const journal = new Journal(
      slipway.client.url("GET /teams/:team/chats/:chat/socket", { team: slipway.team, chat }),
      slipway.token,
    );
    onTestFinished(() => journal.close());
    const { head } = await journal.until(({ head }) => head.turn.status !== "running");
    expect([head.turn.status, await callsTo("faults")]).toEqual(["completed", 1]);
  });
});

describe("what is large", () => {
  let [owner, runner]: [Colleague, BareRunner] = [];
  beforeAll(async () => {
    owner = await operator.found("Large");
    runner = await BareRunner.start(
      { client: owner.client, team: owner.team, url: slipway.url },
      { hello: { capacity: 20 } },
    );
    await publishOn(runner, owner, "large", { variables: variablesOf(100, "a") });
  });
  afterAll(() => runner[Symbol.dispose]());
  const startTask = async () =>
    (await owner.call("POST /teams/:team/tasks", { body: { environment: "large", prompt: "Go." } })).id;

  test("as many values as are allowed, of the greatest length, are saved at once", async () => {
    const own = await operator.found("Values");
    const values = Object.entries(variablesOf(limits.values, "a")).map(([name, value]) => ({
      kind: "variable",
      name,
      value,
    }));
    await own.call("PUT /teams/:team/values", { body: { values } });
    expect((await own.call("GET /teams/:team/values")).values).toHaveLength(limits.values);
  });

  test("a draft that would outgrow its row is refused, whether it comes whole or in parts", async () => {
    const body = { name: "whole", draft: { variables: variablesOf(85, "汉") } };
    await expect(owner.call("POST /teams/:team/environments", { body })).rejects.toEqual(refused("too_large"));
    const change = (body) => owner.call("PATCH /teams/:team/environments/:environment", { environment: "large", body });
    await expect(change({ setup: "汉".repeat(limits.setupCharacters) })).rejects.toEqual(refused("too_large"));
    expect(await change({ checks: [] })).toMatchObject({
      draft: { setup: "" },
      draftBuilt: true,
      published: { scriptedModel: true },
    });
  });

  test("a transcript cuts a huge entry and says so, and the entry itself comes whole", async () => {
    const task = await startTask();
    const { link } = await runner.take();
    const content = { text: `${"x".repeat(9 * MB)}汉`, body: { kind: "notice", level: "info" } };
    const bytes = Buffer.from(JSON.stringify(content));
    const whole = { blob: await link.upload(bytes), bytes: bytes.length };
    link.report({ type: "put", entry: { ...content, id: "huge", turn: 1, text: "Its start", whole } });
    const { position } = (await owner.until(task, (_, entries) => entries.at(-1).whole)).entries.at(-1);

    const transcript = await (await owner.call("GET /teams/:team/tasks/:task/transcript", { task })).text();
    expect(transcript).toMatch(new RegExp(`Its start\n\n.*This is cut.*entry ${position} `));
    const entry = await owner.call("GET /teams/:team/tasks/:task/entries/:position", { task, position });
    expect(entry.text === content.text).toBe(true);
  });

  test("an entry or a problem that a runner has not cut does not stop its work from ending", async () => {
    const { id: build } = await owner.call("POST /teams/:team/environments/:environment/builds", {
      environment: "large",
    });
    const { link } = await runner.take();
    const text = "x".repeat(3 * MB);
    link.report({ type: "put", entry: { id: "log", turn: 0, text, body: { kind: "log" } } });
    const problem = { code: "setup_failed", message: text, hint: "" };
    link.report({ type: "buildEnded", base: null, snapshot: null, models: [], problem });
    expect((await ended(owner, build)).entries.map((entry) => entry.text)).toContain(
      "An entry was too large to store.",
    );
    const stored = await owner.call("GET /teams/:team/builds/:build", { build });
    expect(stored.problem.message).toHaveLength(limits.problemCharacters);
  });

  test("a build whose results would outgrow its row fails, and says why", async () => {
    const { id: build } = await owner.call("POST /teams/:team/environments/:environment/builds", {
      environment: "large",
    });
    const name = "汉".repeat(200);
    const models = many(100, () => ({
      id: name,
      name,
      isDefault: false,
      efforts: many(20, () => name),
      defaultEffort: name,
    }));
    const base = { branch: name, commit: null };
    (await runner.take()).link.report({ type: "buildEnded", base, snapshot: null, models, problem: null });
    expect((await ended(owner, build)).head).toMatchObject({ status: "failed", problem: refused("too_large") });
  });

  test("a queue that is longer than a row outlasts a deploy, and has an end", async () => {
    const task = await startTask();
    const references = many(limits.references, (index) => ({ kind: "file", path: `${index}${"😀".repeat(1200)}` }));
    const send = (references) =>
      owner.call("POST /teams/:team/tasks/:task/messages", { task, body: { prompt: "More.", references } });
    for (let sent = 0; sent < 8; sent++) await send(references);
    await expect(send(references)).rejects.toEqual(refused("too_large"));
    const longest = many(limits.references, () => ({ kind: "file", path: "汉".repeat(4096) }));
    await expect(send(longest)).rejects.toThrow("larger than 250000 bytes");
    await slipway.deploy();
    const { queue } = await owner.call("GET /teams/:team/tasks/:task", { task });
    expect(queue.map((message) => message.references)).toEqual(many(8, () => references));
  });

  test("a list of builds reads no specs, and an export reads a few at a time", async () => {
    const environment = "large";
    for (let built = 0; built < 8; built++) {
      const { id } = await owner.call("POST /teams/:team/environments/:environment/builds", { environment });
      await owner.call("POST /teams/:team/builds/:build/cancel", { build: id });
    }
    await slipway.impose({});
    expect(
      (await owner.call("GET /teams/:team/environments/:environment/builds", { environment })).builds,
    ).toHaveLength(11);
    // The environment's own draft is read.
    expect((await slipway.tally()).largestAnswer).toBeLessThan(limits.environmentBytes);
    const archive = readZip(Buffer.from(await (await owner.call("GET /teams/:team/export")).bytes()));
    expect(Object.keys(archive).filter((name) => name.endsWith("/build.json"))).toHaveLength(11);
    expect((await slipway.tally()).largestAnswer).toBeLessThan(5 * MB);
  });

  test("a forge's endless answer is given up", async () => {
    const body = { kind: "gitea", url: `http://${forgeHost}`, token: "a-token-for-tests" };
    const sent = once(endlessForge, "request").then(async ([{ socket }, response]) => {
      await once(response, "close");
      return socket.bytesWritten;
    });
    await expect(owner.call("POST /teams/:team/forges", { body })).rejects.toEqual(refused("forge_unreachable"));
    expect(await sent).toBeLessThan(64 * MB);
  });
});

describe("with a real runner", () => {
  const runner = new RunnerNode(slipway, {
    args: ["--launcher", "embedded", ...gitServer.flags, "--allow-private", new URL(slipway.model.url).host],
  });
  let task: DrivenTask;
  beforeAll(async () => {
    await runner.start();
    const environment = await slipway.publish(gitServer.serve(new Remote({ "server.js": DEV_SERVER })), {
      services: [{ name: "web", command: "node server.js", port: 3000 }],
    });
    task = await DrivenTask.run(slipway, environment, [run("echo a > a.txt"), say("Done.")], { shared: true });
  });
  afterAll(() => runner.kill());

  test("a row of requests from Linear is answered in one task, through a deploy and failing calls, by no long chain", async () => {
    await operator.call("PUT /teams/:team/linear", { body: { ...LINEAR_APP, apiUrl: linear.url } });
    linear.hookUrl = (await operator.call("GET /teams/:team/linear")).url;
    const { environment } = await task.call("GET");
    const automation = await addAutomation(operator, { name: "Linear", environment, trigger: { kind: "linear" } });
    const user = { id: "member", name: "A member", email: "member@example.test" };
    const body = { site: "https://linear.app", login: user.email };
    const session = linear.begin(
      linear.addIssue("Many"),
      user,
      (await operator.call("POST /teams/:team/linked-accounts", { body })).comment,
    );
    await linear.send(session.event);

    const faults = ["TASKS.create", "TASKS.command", "TASKS.stint", "AUTOMATIONS.receive"].map((at) => ({
      at,
      kind: "retryable",
      times: 1,
    }));
    await slipway.impose({ faults });
    const answers = many(10, (index) => `Answer ${index}.`);
    for (const answer of answers) await linear.send(session.prompt(user, slipway.model.script([say(answer)]).prompt));
    await slipway.deploy();
    const runs = await automation.reaches(...many(10, () => "succeeded"));
    expect(new Set(runs.map((each) => each.task)).size).toBe(1);
    const responses = () => session.activities.filter(({ type }) => type === "response").slice(1);
    await expect.poll(() => responses().map((each) => each.body.split("\n")[0])).toEqual(answers);
    expect(linear.faults).toEqual([]);
  });

  test("a preview's requests cost one query each, and a revocation still ends them", async () => {
    const viewer = await operator.invite("Viewing", "viewer");
    const createConnection = () => net.connect(new URL(slipway.url).port, "127.0.0.1");
    const ask = async (url, headers) => (await once(http.get(url, { headers, createConnection }), "response"))[0];
    const { url, origin } = await viewer.call("POST /teams/:team/tasks/:task/previews", {
      task: task.id,
      body: { port: 3000 },
    });
    const cookie = (await ask(url)).resume().headers["set-cookie"][0].split(";")[0];
    expect(await text(await ask(`${origin}/`, { cookie }))).toContain("Shop");

    await slipway.impose({});
    for (let asset = 0; asset < 30; asset++) await text(await ask(`${origin}/${asset}.js`, { cookie }));
    expect(await callsTo("TEAMS.locate")).toBe(0);
    expect(await callsTo("DB")).toBeLessThan(2 * 30);
    const events = await ask(`${origin}/events`, { cookie });
    const ended = new Promise((resolve) =>
      events
        .on("error", () => {})
        .on("close", resolve)
        .resume(),
    );
    await operator.call("DELETE /teams/:team/members/:person", { person: viewer.id });
    await ended;
    expect((await ask(`${origin}/`, { cookie })).resume().statusCode).toBe(404);
  });

  /** Sends all but the last byte, and waits until R2 is being given them. */
  async function beginSending(person: Colleague, route: string, input: object, bytes: Buffer) {
    const url = person.client.url(route, { team: person.team, ...input });
    const headers = { ...bearer(person.token), "content-length": bytes.length };
    const request = http.request(url, { method: route.split(" ")[0], headers });
    await slipway.impose({});
    request.write(bytes.subarray(0, -1));
    await expect.poll(() => callsTo("BLOBS.put")).toBe(1);
    return async () => json((await once(request.end(bytes.subarray(-1)), "response"))[0]);
  }

  test("an upload of the greatest size goes to R2 as it arrives, and one of unknown length has to be small", async () => {
    const bytes = Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex")], limits.attachmentBytes);
    const input = { query: { name: "large.png" } };
    const finish = await beginSending(operator, "POST /teams/:team/uploads", input, bytes);
    expect(await finish()).toMatchObject({ bytes: bytes.length, image: true });

    const url = slipway.client.url("POST /teams/:team/uploads", { team: slipway.team, ...input });
    const chunked = async (length: number) => {
      const body = new Blob([bytes.subarray(0, length)]).stream();
      return (await fetch(url, { method: "POST", headers: bearer(slipway.token), body, duplex: "half" })).json();
    };
    for (const length of [0, 3, 100])
      expect(await chunked(length)).toMatchObject({ bytes: length, image: length === 100 });
    expect((await chunked(limits.requestBytes + 1)).error.hint).toContain("Content-Length");
  });

  test("a large save is streamed, holds up no other, and counts only if its sender may still save at its end", async () => {
    const [member, bytes] = [await operator.invite("Saving"), randomBytes(9 * MB)];
    const save = (path: string) =>
      beginSending(member, "PUT /teams/:team/tasks/:task/files/content", { task: task.id, query: { path } }, bytes);
    const read = async (path: string) => (await task.call("GET /files/content", { query: { path } })).bytes();
    await (await save("/workspace/large.bin"))();
    expect(bytes.equals(await read("/workspace/large.bin"))).toBe(true);

    const finish = await save("late.bin");
    await task.call("PUT /files/content", { query: { path: "small.txt" }, bytes: Buffer.from("small") });
    await operator.call("DELETE /teams/:team/members/:person", { person: member.id });
    expect((await finish()).error.code).toBe("not_found");
    await expect(read("late.bin")).rejects.toEqual(refused("not_found"));
  });

  test("a passing failure does not fail a delivery", async () => {
    await slipway.impose({ faults: [{ at: 'from "forges"', kind: "d1", times: 2 }] });
    expect((await task.deliver()).delivery).toMatchObject({ status: "delivered", problem: null });
    expect(await callsTo("faults")).toBe(2);
  });

  test("a fork's and a message's files are copied side by side", async () => {
    await slipway.impose({ latencyMs: 20 });
    await task.call("POST /forks", { body: {} });
    expect((await slipway.tally()).mostWritesAtOnce).toBeGreaterThan(1);

    const upload = (index: number) =>
      operator.call("POST /teams/:team/uploads", { query: { name: `${index}.txt` }, bytes: Buffer.from("a") });
    const attachments = (await Promise.all(many(limits.attachments, upload))).map(({ id }) => id);
    await slipway.impose({ latencyMs: 20 });
    await task.send([hang()], { attachments });
    expect((await slipway.tally()).mostWritesAtOnce).toBeGreaterThanOrEqual(6);
  });

  test("a turn goes on through a deploy", async () => {
    await task.until(({ status }) => status === "running");
    await slipway.deploy();
    await task.call("POST /stop");
    await task.until(({ status }) => status === "idle");
    expect((await task.play(say("Still here."))).turn.status).toBe("completed");
  });
});

test("the app's page is not to be rewritten on the way", async () => {
  expect((await fetch(slipway.url)).headers.get("cache-control")).toContain("no-transform");
});

test("where ChatGPT refuses to tell its limits, a sign-in passes its test until it has ended", async () => {
  const owner = await operator.found("Subscribed");
  const { code, secret } = await owner.call("POST /teams/:team/connections/chatgpt");
  chatGpt.approve(code);
  await owner.call("PUT /teams/:team/connections/chatgpt", { body: { secret } });
  chatGpt.refusesWorkers = true;
  const tryIt = async () => (await owner.call("POST /teams/:team/connections/test", { body: {} })).problem;
  expect(await owner.call("GET /teams/:team/connections/chatgpt/limits")).toMatchObject({ withheld: true });
  expect(await tryIt()).toBeNull();
  chatGpt.endSignIns();
  expect((await tryIt()).message).toContain("has ended");
});
