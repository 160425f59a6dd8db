import { afterAll, expect, test } from "vitest";
import { call, gate, httpError, run, type Step, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { scratchFile } from "../support/scratch.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall();
afterAll(() => slipway.close());
const environment = await slipway.publish(new Remote({ "README.md": "Hello\n" }));
const promptFor = (...steps: Step[]): string => slipway.model.script(steps).prompt;
const taskIn = (stderr: string): string => stderr.match(/^Task (\w+),/m)?.[1] ?? "";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("exec's model, effort and image reach the provider, and resume says which settings it changes", async () => {
  expect(await slipway.output("model", "list", "--env", environment)).toMatch(/^gpt-5\.5 .*\bhigh\b/m);
  const script = slipway.model.script([say("Seen.")]);
  const flags = ["-m", "gpt-5.5", "--effort", "high", "-i", scratchFile("dot.png", Buffer.from(PIXEL, "base64"))];
  const id = taskIn((await slipway.cli("exec", "--env", environment, ...flags, script.prompt)).stderr);
  expect(script.requests[0]?.body).toMatchObject({ model: "gpt-5.5", reasoning: { effort: "high" } });
  expect(JSON.stringify(script.requests[0]?.body.input)).toContain("data:image/png");

  const write = slipway.model.script([run("touch new || echo refused")]);
  const { stderr } = await slipway.cli("exec", "resume", id, "--permissions", "read-only", write.prompt);
  expect(stderr).toMatch(/from this message on:\n +Permissions +Read-only.*\n +Model +gpt-5\.5/);
  expect(write.outputs[0]).toContain("refused");
});

test("settings are changed by preset or by policy, and only to what Codex lists", async () => {
  const { id } = await slipway.runTask(environment, [say("Ready.")]);
  const set = (...flags: string[]): Promise<string> => slipway.output("settings", "set", id, ...flags);
  expect(await set("--permissions", "auto", "--model", "gpt-5.5")).toMatch(/Approve for me \(auto\)\nModel +gpt-5\.5/);
  expect(await set("--approval-policy", "untrusted", "--no-model")).toMatch(
    /Custom \(sandbox workspace-write, approval policy untrusted, reviewer auto_review\)\nModel +default/,
  );

  expect((await slipway.cli("settings", "set", id, "--model", "unlisted")).status).toBe(2);
  expect(JSON.parse(await slipway.output("settings", "show", id, "--json"))).toMatchObject({ model: null });
  expect(JSON.parse(await slipway.output("model", "list", id, "--json")).models).toContainEqual(
    expect.objectContaining({ id: "gpt-5.5" }),
  );
});

test("exec pursues a goal to its budget, which can be raised or lifted", async () => {
  const goal = ["--goal", promptFor(run("true")), "--budget", "3000"];
  const { status, stderr } = await slipway.cli("exec", "--env", environment, ...goal, promptFor(say("On it.")));
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringMatching(/out of budget\n.* of 3,000/) });

  const id = taskIn(stderr);
  expect((await slipway.cli("goal", "resume", id)).status).toBe(1);
  expect(await slipway.output("goal", "budget", id, "90000")).toContain("of 90,000");
  expect(await slipway.output("goal", "budget", id, "none")).toContain("no budget");
});

test("a goal is set, paused, resumed to completion, shown and cleared", async () => {
  const task = await DrivenTask.start(slipway, environment, [say("Ready.")]);
  await task.ended();
  const busy = gate();
  let work = run("true");
  await slipway.output(
    "goal",
    "set",
    task.id,
    promptFor(busy, (context) => work(context)),
  );
  await busy.reached;
  expect(await slipway.output("goal", "pause", task.id)).toMatch(/Status +paused/);
  busy.release();
  await task.ended(2);

  work = call("update_goal", { status: "complete" }, { namespace: "goals" });
  await slipway.output("goal", "resume", task.id, "--budget", "500000");
  await task.ended(3);
  expect(await slipway.output("task", "show", task.id)).toMatch(/Goal\n.*\n +Status +complete\n.* of 500,000/);
  await slipway.output("goal", "clear", task.id);
  expect(JSON.parse(await slipway.output("goal", "show", task.id, "--json"))).toEqual({ goal: null });
});

test("a background terminal and a sub-agent are shown, and the terminal is stopped", async () => {
  const scout = { task_name: "scout", message: "Look around.", fork_turns: "none" };
  const steps = [run("sleep 100", { yieldMs: 300 }), call("spawn_agent", scout, { namespace: "collaboration" })];
  const { id } = await slipway.runTask(environment, steps);
  expect(await slipway.output("task", "show", id)).toMatch(
    /Sandbox +awake.*Context +[\d,]+ of [\d,]+ tokens.*Sub-agents.*scout.*Background terminals.*sleep 100/s,
  );

  const terminal = (await slipway.output("background", "list", id)).match(/^(\S+) +sleep 100$/m)?.[1] ?? "";
  await slipway.output("background", "stop", id, terminal);
  expect(JSON.parse(await slipway.output("background", "list", id, "--json"))).toEqual({ terminals: [] });
});

test("a usage limit ends exec with the reason and the time at which the task goes on", async () => {
  const limit = httpError(429, { code: "usage_limit_reached", message: "Out for today.", resetsInSeconds: 3600 });
  const { status, stderr } = await slipway.cli("exec", "--env", environment, promptFor(limit));
  const pause = /Out for today\..*goes on by itself on \d+ \w+ \d{4}/;
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(pause) });
  expect(await slipway.output("task", "show", taskIn(stderr))).toMatch(pause);
});

test.for([
  ["a budget without a goal", ["--budget", "5"], "--goal"],
  ["a goal on a follow-up", ["--goal", "Win", "resume", "any"], "goal set"],
  ["settings on a steer", ["--plan", "resume", "any", "--steer"], "turn that it joins"],
  ["text as an image", ["-i", scratchFile("notes.png", "text")], "--attach"],
  ["a missing attachment", ["--attach", "nowhere.txt"], "cannot be attached"],
] as const)("%s is wrong usage", async ([, args, cause]) => {
  const outcome = await slipway.cli("exec", "--env", environment, ...args, "Go");
  expect(outcome).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(cause) });
});
