import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { afterAll, expect, test } from "vitest";
import { gate, hang, run, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { descendantsOf, isAlive } from "../support/processes.ts";

const slipway = await startInstall({ args: ["--max-tasks", "1"] });
afterAll(() => slipway.close());
const environment = await slipway.publish(new Remote({ "a.txt": "a\n" }));

const findProcess = (pattern) => descendantsOf(slipway.program.pid).find(({ command }) => pattern.test(command));
const stop = (task) => slipway.client.call("POST /teams/:team/tasks/:task/stop", { team: slipway.team, task });

/** A turn that has appended one line and now hangs in a command. */
async function hangingTask() {
  const task = await slipway.startTask(environment, [run("echo once >> count.txt"), run("setsid sleep 987 & wait")]);
  await expect.poll(() => findProcess(/^sleep 987$/)).toBeDefined();
  return { ...task, command: findProcess(/^sleep 987$/) };
}

async function expectInterruptedAndWhole(task, code) {
  const { turn, entries } = await slipway.turnEnded(task);
  expect(turn).toMatchObject({ status: "interrupted", problem: { code } });
  expect(entries.filter(({ body }) => body.state === "open")).toEqual([]);
  expect(isAlive(task.command)).toBe(false);
  expect(await slipway.diff(task.id, 1)).toMatch(/^\+once$/m);

  const { outputs, script } = await slipway.followUp(task.id, [run("cat count.txt")]);
  expect(outputs).toEqual(["once"]);
  expect(JSON.stringify(script.requests[0].body.input)).toContain(task.script.prompt);
}

test("Stop ends the turn and its commands, and keeps the files and the thread", async () => {
  const task = await hangingTask();
  expect((await stop(task.id)).status).toBe("stopping");
  await expectInterruptedAndWhole(task, "stopped");
});

/** The app-server that runs a command. */
function appServerOf({ parent }) {
  const above = descendantsOf(slipway.program.pid).find(({ pid }) => pid === parent);
  return above.command.endsWith("codex app-server") ? above : appServerOf(above);
}

test("a turn whose app-server is killed is interrupted", async () => {
  const task = await hangingTask();
  process.kill(appServerOf(task.command).pid, "SIGKILL");
  await expectInterruptedAndWhole(task, "codex_ended");
});

test("Stop works on a frozen app-server", async () => {
  const task = await hangingTask();
  process.kill(appServerOf(task.command).pid, "SIGSTOP");
  await stop(task.id);
  await expectInterruptedAndWhole(task, "stopped");
});

test("Stop works on a frozen runner, whose account of the turn is added when it thaws", async () => {
  const task = await hangingTask();
  const runner = findProcess(/dist\/runner\/main\.js/);
  process.kill(runner.pid, "SIGSTOP");
  await stop(task.id);
  expect((await slipway.turnEnded(task)).turn.status).toBe("interrupted");
  process.kill(runner.pid, "SIGCONT");
  await slipway.followTask(task.id).until(({ head }) => head.turn.changes);
  await expectInterruptedAndWhole(task, "stopped");
});

test("Stop works while a task is starting", async () => {
  const remote = new Remote({ "a.txt": "a\n" });
  const name = await slipway.publish(remote);
  // Git hangs on reading this, as on a remote that does not answer.
  const pipe = `${remote.url}/packed-refs`;
  execFileSync("mkfifo", [pipe]);
  const task = await slipway.startTask(name, [say("Never.")]);
  await slipway.followTask(task.id).until(({ head }) => head.status === "starting");
  await stop(task.id);
  expect((await slipway.turnEnded(task)).turn).toMatchObject({ status: "interrupted", problem: { code: "stopped" } });
  expect(task.script.requests).toEqual([]);

  const blocked = fs.openSync(pipe, "r+");
  fs.rmSync(pipe);
  fs.closeSync(blocked);
  expect((await slipway.followUp(task.id, [run("cat a.txt")])).outputs).toEqual(["a"]);
});

test("a turn whose runner is killed is interrupted, and nothing runs again", async () => {
  const task = await hangingTask();
  process.kill(findProcess(/dist\/runner\/main\.js/).pid, "SIGKILL");
  await expectInterruptedAndWhole(task, "runner_lost");
});

test("a fork of a turn that a crash cut short has that turn's files and thread", async () => {
  const task = await hangingTask();
  process.kill(findProcess(/dist\/runner\/main\.js/).pid, "SIGKILL");
  await slipway.turnEnded(task);
  const fork = await slipway.client.call("POST /teams/:team/tasks/:task/forks", {
    team: slipway.team,
    task: task.id,
    body: {},
  });
  await expectInterruptedAndWhole({ ...task, id: fork.id }, "runner_lost");
});

test("a turn that a shutdown cuts short is interrupted", async () => {
  const task = await hangingTask();
  await slipway.restart();
  await expectInterruptedAndWhole(task, "runner_lost");
});

test("a build that a crash cuts short fails, and is not run again", async () => {
  const name = await slipway.createEnvironment(new Remote({ "a.txt": "a\n" }), { setup: "sleep 986" });
  const building = slipway.build(name);
  await expect.poll(() => findProcess(/^sleep 986$/)).toBeDefined();
  await slipway.kill();
  await slipway.start();
  expect((await building).problem.code).toBe("runner_lost");
  expect(findProcess(/^sleep 986$/)).toBeUndefined();
});

test("tasks beyond the runner's room wait in order, can be stopped, and put idle ones to sleep", async () => {
  const busy = gate();
  const first = await slipway.startTask(environment, [run("echo mine > a.txt"), busy, say("First.")]);
  await busy.reached;
  const second = await slipway.startTask(environment, [hang()]);
  const third = await slipway.startTask(environment, [say("Third.")]);
  const waiting = slipway.followTask(third.id);
  await waiting.until(({ head }) => head.waitingFor?.includes("Number 2 in line"));

  expect((await stop(second.id)).turn.status).toBe("interrupted");
  await waiting.until(({ head }) => head.waitingFor?.includes("Number 1 in line"));
  busy.release();
  expect((await slipway.turnEnded(third)).turn.status).toBe("completed");
  expect(second.script.requests).toEqual([]);
  expect((await slipway.followUp(first.id, [run("cat a.txt")])).outputs).toEqual(["mine"]);
});
