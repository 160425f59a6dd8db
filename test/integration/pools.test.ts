import { hash } from "node:crypto";
import { afterAll, afterEach, expect, test } from "vitest";
import { Client } from "../../protocol/client.ts";
import { PROTOCOL } from "../../protocol/fleet.ts";
import { say } from "../../runner/scripted/steps.ts";
import { BareRunner, MODELS } from "../support/bare-runner.ts";
import { changeRunner } from "../support/fleet.ts";
import { startInstall } from "../support/install.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall({ args: ["--no-runner", "--runner-silence", "1s"] });
afterAll(() => slipway.close());
const { client, team } = slipway;

const listed = async () => (await client.call("GET /teams/:team/runners", { team })).runners;
const revoke = ({ id }) => client.call("DELETE /teams/:team/runners/:runner", { team, runner: id });
const newToken = async (body = {}) => (await client.call("POST /teams/:team/enrolment-tokens", { team, body })).token;
const enrol = (token) => client.call("POST /runners", { body: { token, name: "machine" } });
afterEach(async () => Promise.all((await listed()).map(revoke)));

async function startBuild(draft = {}) {
  const environment = await slipway.createEnvironment("https://git.test/app.git", draft);
  const { id } = await client.call("POST /teams/:team/environments/:environment/builds", { team, environment });
  const journal = slipway.followBuild(id);
  return {
    id,
    environment,
    says: (text) => journal.until(({ entries }) => entries.some((entry) => entry.text.includes(text))),
  };
}

/** Has `runner` claim a build, and publishes it. */
async function publishOn(runner, draft = {}) {
  const { id, environment } = await startBuild(draft);
  const { link } = await runner.take();
  const snapshot = {
    manifest: "0".repeat(64),
    bytes: 0,
    launcher: "container",
    base: "test",
    architecture: process.arch,
    codex: "0.1.0",
    builtBy: runner.id,
  };
  link.report({ type: "buildEnded", base: { branch: "main", commit: null }, snapshot, models: MODELS, problem: null });
  link.offerBack(true);
  await link.released;
  await client.call("POST /teams/:team/environments/:environment/publish", { team, environment });
  expect((await slipway.environment(environment)).published).toMatchObject({ id, snapshot });
  return environment;
}

test("a token enrols one runner, or if it is reusable any number until it is replaced or withdrawn", async () => {
  const refused = { code: "unauthenticated" };
  const once = await newToken();
  await enrol(once);
  await expect(enrol(once)).rejects.toMatchObject(refused);

  const reusable = await newToken({ reusable: true });
  await Promise.all([enrol(reusable), enrol(reusable)]);
  const newer = await newToken({ reusable: true });
  await expect(enrol(reusable)).rejects.toMatchObject(refused);
  await client.call("DELETE /teams/:team/enrolment-tokens", { team });
  await expect(enrol(newer)).rejects.toMatchObject(refused);
  expect(await listed()).toMatchObject(Array(3).fill({ name: "machine", pool: "team", status: "offline" }));
});

test.each([
  [
    { hello: { protocol: PROTOCOL + 1, version: "9.0.0", profile: "of a new shape" } },
    "version_mismatch",
    "Update the edge",
  ],
  [{ hello: { protocol: undefined, version: undefined } }, "version_mismatch", "Update the runner"],
  [{ pool: "shared", profile: { launcher: "embedded" } }, "forbidden", "--launcher container"],
])("a runner that cannot serve (%j) is told so, and listed with the reason", async (options, code, hint) => {
  using runner = await BareRunner.start(slipway, options);
  const { problem } = await runner.next("refused");
  expect(problem).toMatchObject({ code, hint: expect.stringContaining(hint) });
  expect(await listed()).toMatchObject([{ status: "refused", problem, held: 0 }]);
});

test("work waits for a runner that fits, says what is missing, and starts when a label mends that", async () => {
  const build = await startBuild({ runnerLabels: ["gpu"] });
  await build.says("No runner is connected.");
  using runner = await BareRunner.start(slipway);
  await build.says('It needs one with the label "gpu".');
  await changeRunner(slipway, runner, { labels: ["gpu"] });
  expect((await runner.take()).assignment.id).toBe(build.id);
});

test("a team uses the shared pool until it has a runner of its own, and an environment can insist on either", async () => {
  const early = await startBuild();
  using shared = await BareRunner.start(slipway, { pool: "shared" });
  expect((await shared.take()).assignment.id).toBe(early.id);
  const waiting = await startBuild({ runnerLabels: ["own"] });
  await waiting.says('the label "own"');
  const insisting = await startBuild({ pool: "team" });
  await insisting.says("No runner is connected.");

  using own = await BareRunner.start(slipway, { labels: ["own"] });
  const taken = [(await own.take()).assignment.id, (await own.take()).assignment.id];
  expect(taken.sort()).toEqual([waiting.id, insisting.id].sort());
  const { id } = await startBuild({ pool: "shared" });
  expect((await shared.take()).assignment.id).toBe(id);
});

test("a team's runner reads no other team's snapshots, and stores no bytes under another's name", async () => {
  using runner = await BareRunner.start(slipway);
  await startBuild();
  const { assignment } = await runner.take();
  const { signal } = new AbortController();
  const bytes = Buffer.from("part");
  const part = await runner.edge.putPart(assignment, hash("sha256", bytes), bytes, signal);
  await expect(runner.edge.putPart(assignment, part, Buffer.from("else"), signal)).rejects.toThrow();
  expect(Buffer.from(await runner.edge.snapshotParts(team).get(part, signal))).toEqual(bytes);
  await expect(runner.edge.snapshotParts("other").get(part, signal)).rejects.toMatchObject({ code: "forbidden" });
});

test("a runner that comes back after its lease has moved cannot write", async () => {
  const first = await BareRunner.start(slipway);
  const task = await DrivenTask.start(slipway, await publishOn(first), [say("Done.")]);
  const stale = await first.take();
  using second = await BareRunner.start(slipway);
  first[Symbol.dispose]();
  expect((await task.ended()).turn.problem.code).toBe("runner_lost");
  await task.call("POST /continue");
  expect((await second.take()).assignment).toMatchObject({ id: task.id, epoch: stale.assignment.epoch + 1 });

  const bytes = Buffer.from("late");
  const write = [stale.assignment, hash("sha256", bytes), bytes, new AbortController().signal];
  await expect(first.edge.putPart(...write)).rejects.toMatchObject({ code: "lease_lost" });
  await expect(first.edge.putBlob(...write)).rejects.toMatchObject({ code: "lease_lost" });
  const answer = Promise.withResolvers();
  const socket = first.edge.dialWork(stale.assignment, { onMessage: answer.resolve });
  expect(JSON.parse(await answer.promise)).toEqual({ type: "released" });
  socket.close();
});

test("revoking a runner interrupts its turns at once, and its token is worth nothing", async () => {
  using runner = await BareRunner.start(slipway, { pool: "shared" });
  const task = await DrivenTask.start(slipway, await publishOn(runner), [say("Done.")]);
  await runner.take();
  const shutOut = new Promise((resolve) => {
    runner.edge.onShutOut = resolve;
  });
  await revoke(runner);
  expect(await task.call("GET")).toMatchObject({ awake: false, turn: { problem: { code: "runner_lost" } } });
  await shutOut;
  const asking = new Client({ url: slipway.url, token: runner.token }).call("GET /runner", {});
  await expect(asking).rejects.toMatchObject({ code: "unauthenticated" });

  await task.call("POST /continue");
  await task.until(({ waitingFor }) => waitingFor === "No runner is connected.");
  using next = await BareRunner.start(slipway);
  expect((await next.take()).assignment.id).toBe(task.id);
});
