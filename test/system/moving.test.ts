import fs from "node:fs";
import { afterAll, expect, test } from "vitest";
import { gate, run, say } from "../../runner/scripted/steps.ts";
import {
  AWKWARD_CHANGES,
  changeRunner,
  DESCRIBE_FILES,
  handOver,
  hasOnDisk,
  PROJECT,
  PROJECT_SETUP,
} from "../support/fleet.ts";
import { git, Remote } from "../support/git.ts";
import { startGitServer } from "../support/git-server.ts";
import { startInstall } from "../support/install.ts";
import { startRunner } from "../support/runner.ts";
import { DrivenTask } from "../support/task.ts";

const [slipway, server] = await Promise.all([
  startInstall({ args: ["--no-runner", "--runner-silence", "2s"] }),
  startGitServer(),
]);
const { client, team } = slipway;
const args = ["--launcher", "embedded", ...server.flags];
const [a, b] = await Promise.all([startRunner(slipway, { args }), startRunner(slipway, { args })]);
afterAll(async () => {
  await Promise.all([a.kill(), b.kill()]);
  await slipway.close();
  server.close();
});
await changeRunner(slipway, b, { drain: { seconds: 0 } });
const remote = new Remote(PROJECT);
const environment = await slipway.publish(server.serve(remote), { setup: PROJECT_SETUP, checks: ["test -f a.txt"] });

const notices = ({ entries }) => entries.filter(({ body }) => body.kind === "notice").map(({ text }) => text);
const threadOf = ({ script }) => JSON.stringify(script.requests[0]);

test("a drained task wakes on another runner with every file, its attachment and its thread, and the old copy goes", async () => {
  const upload = { team, query: { name: "brief.txt" }, bytes: Buffer.from("attached\n") };
  const attachments = [(await client.call("POST /teams/:team/uploads", upload)).id];
  const steps = [run(AWKWARD_CHANGES), run(DESCRIBE_FILES), say("Remember the lighthouse.")];
  const task = await DrivenTask.start(slipway, environment, steps, { attachments });
  const first = await task.ended();
  expect(first.outputs[1]).toContain("from src");
  const diff = await slipway.diff(task.id);

  await handOver(slipway, a, b);
  const second = await slipway.followUp(task.id, [
    run(DESCRIBE_FILES),
    run("cat /slipway/given/attachments/*/brief.txt"),
  ]);
  expect(second.outputs).toEqual([first.outputs[1], "attached"]);
  expect(threadOf(second)).toContain("Remember the lighthouse.");
  expect(second.turn).toMatchObject({ status: "completed", changes: null });
  expect(notices(second)).toEqual([]);
  expect(await slipway.diff(task.id)).toBe(diff);

  await slipway.followUp(task.id, [run("echo third > third.txt")]);
  await handOver(slipway, b, a);
  await expect.poll(() => hasOnDisk(a, "tasks", task.id)).toBe(false);
  expect((await task.call("GET /files/text", { query: { path: "third.txt" } })).text).toBe("third\n");
});

test("a drain lets a turn end, and its queue goes on elsewhere, though the remote has lost the task's commit", async () => {
  await handOver(slipway, b, a);
  const before = git(remote.url, "rev-parse", "main");
  remote.commit({ "upstream.txt": "new\n" });
  const task = await DrivenTask.start(slipway, environment, [run("until [ -e go ]; do sleep 0.05; done")]);
  await task.until(({ status }) => status === "running");
  git(remote.url, "update-ref", "refs/heads/main", before);
  const queued = await task.send([run("cat upstream.txt; echo two > two.txt")]);
  expect(await changeRunner(slipway, a, { drain: { seconds: 600 } })).toMatchObject({ status: "draining" });
  await task.call("PUT /files/content", { query: { path: "go" }, bytes: Buffer.from("") });

  await task.until(({ waitingFor }) => waitingFor === "Every runner is draining.");
  await changeRunner(slipway, b, { drain: false });
  const second = await task.ended(2, queued.script);
  expect((await task.ended(1)).turn.status).toBe("completed");
  expect(second).toMatchObject({ outputs: ["new"], turn: { checks: [{ status: "passed" }], total: { files: 2 } } });
  expect(hasOnDisk(b, "tasks", task.id)).toBe(true);
});

test("a fork needs no runner, and gets its files on whichever comes", async () => {
  await handOver(slipway, b, a);
  const { id } = await slipway.runTask(environment, [run("echo one > turn.txt"), say("First answer.")]);
  await slipway.followUp(id, [run("echo two > turn.txt"), say("Second answer.")]);
  await changeRunner(slipway, a, { drain: { seconds: 0 } });
  const fork = await client.call("POST /teams/:team/tasks/:task/forks", { team, task: id, body: { turn: 1 } });
  await client.call("DELETE /teams/:team/tasks/:task", { team, task: id });

  await changeRunner(slipway, b, { drain: false });
  const next = await slipway.followUp(fork.id, [run("cat turn.txt")]);
  expect(next.outputs).toEqual(["one"]);
  expect(threadOf(next)).toContain("First answer.");
  expect(threadOf(next)).not.toContain("Second answer.");
});

test("a long task's archives are folded into one without losing the checkpoint of its last sleep", async () => {
  await handOver(slipway, a, b);
  const task = await DrivenTask.start(slipway, environment, [run("echo slept > cache/slept")]);
  await task.ended();
  await task.call("PUT /files/content", { query: { path: "edit.txt" }, bytes: Buffer.from("by a person\n") });
  await handOver(slipway, b, a);
  for (let turn = 2; turn <= 17; turn++) await slipway.followUp(task.id, [run(`echo ${turn} > edit.txt`)]);
  await a.kill();
  await changeRunner(slipway, b, { drain: false });
  expect((await slipway.followUp(task.id, [run("cat edit.txt cache/slept")])).outputs).toEqual(["17\nslept"]);
  await a.start();
});

test("a runner that dies with its disk takes only the unfinished turn, and the task says so", async () => {
  await handOver(slipway, b, a);
  const task = await DrivenTask.start(slipway, environment, [run("echo slept > cache/slept; echo 1 > count.txt")]);
  await task.ended();
  await handOver(slipway, a, b);
  await slipway.followUp(task.id, [
    run("echo 2 >> count.txt; unlink gone.txt; echo x > cache/awake"),
    say("Counted two."),
  ]);
  await task.call("PUT /files/content", { query: { path: "mine.txt" }, bytes: Buffer.from("mine\n") });
  await task.until(({ changes }) => changes.files === 3);
  const [beforeSteer, stuck] = [gate(), gate()];
  const lost = await task.send([run("echo 3 >> count.txt"), beforeSteer]);
  await beforeSteer.reached;
  const steer = await task.send([stuck], { mode: "steer" });
  beforeSteer.release();
  await Promise.all([stuck.reached, task.until(({ queue }) => queue.length === 0)]);
  await changeRunner(slipway, a, { drain: false });
  await b.kill();
  fs.rmSync(b.data, { recursive: true });

  expect((await task.ended(3)).turn).toMatchObject({ status: "interrupted", problem: { code: "runner_lost" } });
  const next = await slipway.followUp(task.id, [run("cat count.txt mine.txt; ls cache gone.txt 2>/dev/null | xargs")]);
  expect(next.outputs).toEqual(["1\n2\nmine\ncache: sealed slept"]);
  expect(threadOf(next)).toContain("Counted two.");
  expect(threadOf(next)).toContain(lost.script.prompt);
  expect(threadOf(next)).toContain(steer.script.prompt);
  expect(notices(next)).toEqual([expect.stringContaining("goes on here from its last finished turn")]);
  expect(next.task.changes.preview.map(({ path }) => path)).toEqual(["count.txt", "gone.txt", "mine.txt"]);
});
