import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, test } from "vitest";
import { WINDOW_BYTES } from "../../protocol/channel.ts";
import { limits } from "../../protocol/limits.ts";
import { hang, run, say } from "../../runner/scripted/steps.ts";
import { ChannelClient } from "../support/channel.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { descendantsOf, signalIfAlive } from "../support/processes.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall({ args: ["--sleep-after", "1"] });
afterAll(() => slipway.close());
const environment = await slipway.publish(new Remote({ "src/a.txt": "a\n" }), {
  setup: "export FROM_SETUP=yes MINE=no",
});

async function finished() {
  const task = await DrivenTask.start(slipway, environment, [say("Done.")]);
  await task.ended();
  return task;
}
const start = (task, body = {}, idempotencyKey = undefined) => task.call("POST /terminals", { body, idempotencyKey });
const attach = (task, { id }) => ChannelClient.toTerminal(slipway, task.id, id);
const open = async (task, body) => attach(task, await start(task, body));
const untilExit = (terminal) => terminal.until(({ end }) => end);
const isRunning = (command) => descendantsOf(slipway.program.pid).some((process) => process.command === command);

const task = await finished();
/** A task that sleeps forgets the terminals that have ended. */
const keepAwake = () => ChannelClient.toFiles(slipway, task.id);

test("a terminal is a real PTY in the chosen directory, with setup's variables and its own", async () => {
  using shell = await open(task, { directory: "src", variables: { MINE: "好" }, columns: 100, rows: 30 });
  await shell.type('echo "$PWD $FROM_SETUP $MINE $(stty size) $(tty)"\r');
  await shell.shows("/workspace/app/src yes 好 30 100 /dev/pts/");
  shell.channel.send({ type: "resize", columns: 61, rows: 17 });
  await shell.type("stty size; exit 3\r");
  await untilExit(shell);
  expect(shell.text).toContain("17 61");
  expect(shell.messages.at(-1)).toEqual({ type: "exited", exit: { reason: "exited", status: 3 } });
  await expect(start(task, { directory: "nowhere" })).rejects.toThrow("There is no directory /workspace/app/nowhere.");
});

test("output and process outlast their viewer and keep the task awake, and none of it is journalled", async () => {
  const [terminal, repeated] = await Promise.all([start(task, {}, "once"), start(task, {}, "once")]);
  expect(repeated.id).toBe(terminal.id);
  {
    using first = await attach(task, terminal);
    await first.type("kept=$((6 * 7)); echo before-$kept\r");
    await first.shows("before-42");
  }
  await (await finished()).until(({ awake }) => !awake);

  using second = await attach(task, terminal);
  await second.type("echo after-$kept\r");
  await second.shows("after-42");
  expect(second.text.slice(0, second.messages[0].replayBytes)).toContain("before-42");
  expect(JSON.stringify(await task.call("GET /entries"))).not.toContain("before-");

  await task.call("DELETE /terminals/:terminal", { terminal: terminal.id });
  expect((await task.until(({ awake }) => !awake)).terminals).toEqual([]);
  using late = await attach(task, terminal);
  expect(late.end.problem.code).toBe("not_found");
});

test("a terminal shares files and localhost with the agent, and outlives a Stop", async () => {
  const server = `node -e 'require("http").createServer((_, r) => r.end("from the terminal")).listen(4321, () => console.log("up", 4321))'`;
  using shell = await open(task, { command: `echo mine > typed.txt; ${server}` });
  await shell.shows("up");
  await task.until(({ changes }) => changes?.preview[0].path === "typed.txt");
  await task.send([hang()]);
  await task.until(({ status }) => status === "running");
  await task.call("POST /stop");
  await task.until(({ status }) => status === "idle");

  const { outputs } = await slipway.followUp(task.id, [run("cat typed.txt; curl -sS localhost:4321")]);
  expect(outputs[0]).toContain("mine\nfrom the terminal");
  await shell.type("\x03");
  await untilExit(shell);
});

test("a time limit and Stop end all of a terminal's processes, and its output stays", async () => {
  using _awake = await keepAwake();
  using limited = await open(task, { command: "echo begun; sleep 601", seconds: 1 });
  expect((await untilExit(limited)).messages.at(-1).exit).toEqual({ reason: "timedOut", status: null });

  const terminal = await start(task, { command: "setsid sleep 602 & trap '' TERM HUP; echo begun; sleep 603" });
  using stubborn = await attach(task, terminal);
  await stubborn.shows("begun");
  await expect.poll(() => isRunning("sleep 602")).toBe(true);
  const stopped = await task.call("POST /terminals/:terminal/stop", { terminal: terminal.id });
  expect(stopped.exit.reason).toBe("stopped");
  expect(["sleep 601", "sleep 602", "sleep 603"].filter(isRunning)).toEqual([]);
  using later = await attach(task, terminal);
  expect((await untilExit(later)).text).toContain("begun");
});

test.each([
  ["read-only", "repository=1 home=1 proxy=1"],
  ["workspace-write", "repository=0 home=1 proxy=1"],
  ["danger-full-access", "repository=0 home=0 proxy=0"],
])("a %s terminal writes and connects only where it may, and Ctrl-C works in it", async (sandbox, expected) => {
  using shell = await open(task, { sandbox, directory: "src" });
  await shell.type("(echo sleeping-$((1 + 1)); exec sleep 604)\r");
  await shell.shows("sleeping-2");
  await shell.type("\x03");
  await expect.poll(() => isRunning("sleep 604")).toBe(false);
  await shell.type(
    'touch ../new; r=$?; touch ~/new; h=$?; (: </dev/tcp/localhost/912); echo "repository=$r home=$h proxy=$?"; exit\r',
  );
  expect((await untilExit(shell)).text).toContain(expected);
});

test("a flood waits for its viewer, loses nothing, and holds up neither a turn nor another terminal", async () => {
  const lines = 500_000;
  using flood = await open(task, { command: `read; seq ${lines}; touch /tmp/flooded` });
  const caughtUp = Promise.withResolvers();
  flood.digesting = caughtUp.promise;
  await flood.type("\r");
  await flood.until(({ bytes }) => bytes >= WINDOW_BYTES);

  using other = await open(task, { command: "echo unharmed" });
  await other.shows("unharmed");
  expect((await slipway.followUp(task.id, [run("ls /tmp/flooded")])).outputs[0]).toContain("No such file");
  expect(flood.bytes).toBeLessThan(2 * WINDOW_BYTES);

  caughtUp.resolve();
  const printed = (await untilExit(flood)).text.trim().split("\r\n");
  expect(printed).toHaveLength(lines);
  expect(printed.every((line, index) => line === String(index + 1))).toBe(true);
});

test("`yes` with nobody attached keeps only the end of its output, and Ctrl-C ends it", async () => {
  const terminal = await start(task, { command: "yes" });
  await expect
    .poll(async () => {
      using glance = await attach(task, terminal);
      return glance.messages[0].offset;
    })
    .toBeGreaterThan(0);
  using viewer = await attach(task, terminal);
  expect(viewer.messages[0].replayBytes).toBe(limits.terminalReplayBytes);
  await viewer.type("\x03");
  expect((await untilExit(viewer)).messages.at(-1).exit.reason).toBe("exited");
});

test("a viewer that is seconds behind when the program ends still gets all of its output", async () => {
  const own = await finished();
  const catchesUp = async (lines) => {
    using terminal = await open(own, { command: `read; seq ${lines}; exit 7` });
    terminal.digesting = sleep(3500);
    await terminal.type("\r");
    await untilExit(terminal);
    expect(terminal.text.endsWith(`\n${lines}\r\n`)).toBe(true);
    expect(terminal.messages.at(-1).exit).toEqual({ reason: "exited", status: 7 });
  };
  await Promise.all([60_000, 66_000, 70_000, 75_000, 82_000].map(catchesUp));
});

test("a file that a terminal changes in silence joins the diff", async () => {
  const own = await finished();
  await start(own, { command: "echo quiet > quiet.txt; sleep 600" });
  expect((await own.until(({ changes }) => changes)).changes.preview).toMatchObject([{ path: "quiet.txt" }]);
});

test("a command with a NUL is refused, and one with half a character runs", async () => {
  using _awake = await keepAwake();
  await expect(start(task, { command: "echo \0" })).rejects.toMatchObject({ code: "invalid_request" });
  using terminal = await open(task, { command: "echo \ud83d!" });
  await terminal.shows("\uFFFD!");
});

test("terminals are limited, and they end when their task is archived or deleted", async () => {
  const own = await finished();
  for (let count = 0; count < limits.terminals; count++) await start(own, { command: "sleep 605" });
  await expect(start(own)).rejects.toMatchObject({ code: "line_full" });
  await own.call("PATCH", { body: { archived: true } });
  await own.until(({ terminals }) => terminals.every(({ exit }) => exit));
  await own.call("PATCH", { body: { archived: false } });
  using last = await open(own, { command: "echo ready; sleep 605; :" });
  await last.shows("ready");
  await expect.poll(() => isRunning("sleep 605")).toBe(true);
  await own.call("DELETE");
  await untilExit(last);
  expect(last.end.problem.message).toBe("This task has been deleted.");
  await expect.poll(() => isRunning("sleep 605")).toBe(false);
});

test("when the runner dies its terminals are reported gone, and a new one works", async () => {
  using shell = await open(task);
  const runner = descendantsOf(slipway.program.pid).findLast(({ command }) => command.includes("dist/runner/main.js"));
  signalIfAlive(runner.pid, "SIGKILL");
  await untilExit(shell);
  await task.until(({ terminals }) => terminals.length === 0);
  using _awake = await keepAwake();
  using next = await open(task, { command: "cat typed.txt" });
  await next.shows("mine");
});
