import { afterAll, expect, test } from "vitest";
import { presetOf } from "../../protocol/presets.ts";
import { call, gate, httpError, patch, run, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { descendantsOf } from "../support/processes.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall();
afterAll(() => slipway.close());
const environment = await slipway.publish(new Remote({ "a.txt": "a\n" }));
const start = (steps, options) => DrivenTask.start(slipway, environment, steps, options);
const findProcess = (pattern) => descendantsOf(slipway.program.pid).find(({ command }) => pattern.test(command));
const tryWrites = run(
  "for file in a.txt ~/note; do (echo b >> $file) 2>/dev/null && echo wrote || echo refused; done | xargs",
);

test("each preset holds from the turn after it is chosen, and another combination is custom", async () => {
  const task = await start([tryWrites]);
  expect((await task.ended()).outputs).toEqual(["wrote wrote"]);
  const custom = { sandbox: "read-only", approvalPolicy: "never", approvalsReviewer: "user" };
  for (const [permissions, preset, writes] of [
    ["ask", "ask", "wrote refused"],
    [custom, undefined, "refused refused"],
    ["full", "full", "wrote wrote"],
  ]) {
    const { settings } = await task.call("PATCH", { body: { settings: { permissions } } });
    expect(presetOf(settings.permissions)).toBe(preset);
    expect((await slipway.followUp(task.id, [tryWrites])).outputs).toEqual([writes]);
  }
});

test("model and effort come from Codex's list, reach the provider, and go back to the defaults", async () => {
  const task = await start([say("Default.")]);
  await task.ended();
  const { models } = await task.call("GET /models");
  const standard = models.find(({ isDefault }) => isDefault);
  const choose = (settings) => task.call("PATCH", { body: { settings } });
  const nextRequest = async () => (await slipway.followUp(task.id, [run("true")])).script.requests.at(-1).body;

  await expect(choose({ model: "gpt-0" })).rejects.toMatchObject({ hint: expect.stringContaining(standard.id) });
  await expect(choose({ model: "gpt-5.5", effort: "boundless" })).rejects.toMatchObject({ code: "invalid_request" });
  expect((await task.call("GET")).settings).toMatchObject({ model: null, effort: null });

  await choose({ model: "gpt-5.5", effort: "high" });
  expect(await nextRequest()).toMatchObject({ model: "gpt-5.5", reasoning: { effort: "high" } });
  await choose({ model: null, effort: null });
  expect(await nextRequest()).toMatchObject({ model: standard.id, reasoning: { effort: standard.defaultEffort } });
});

test("plan mode cannot write, not even by asking, and accepting the plan implements it", async () => {
  const escalated = call("exec_command", {
    cmd: "echo b >> a.txt",
    sandbox_permissions: "require_escalated",
    justification: "Please.",
  });
  const task = await start(
    [tryWrites, escalated, patch("*** Add File: b.txt\n+b"), say("<proposed_plan>\nAppend a line.\n</proposed_plan>")],
    { settings: { plan: true } },
  );
  const planned = await task.ended();
  expect(planned.outputs[0]).toBe("refused refused");
  expect(planned.task).toMatchObject({ planReady: true, changes: null });
  expect(planned.entries.find(({ body }) => body.item?.type === "plan").text).toContain("Append a line.");

  expect((await task.call("POST /plan/accept")).settings.plan).toBe(false);
  expect((await task.ended(2)).entries[0].text).toBe("Implement the plan.");
  expect((await slipway.followUp(task.id, [tryWrites])).outputs).toEqual(["wrote wrote"]);
  await expect(task.call("POST /plan/accept")).rejects.toMatchObject({ code: "wrong_state" });
});

test("a goal goes on round after round until its budget is used, and further once that is raised", async () => {
  const objective = slipway.model.script([run("echo round >> rounds.txt")]).prompt;
  const task = await start([say("On it.")], { goal: { objective, tokenBudget: 5000 } });
  const first = await task.ended();
  expect(first.turn.status).toBe("completed");
  expect(first.turn.changes.additions).toBeGreaterThan(1);
  expect(first.task.goal).toMatchObject({
    status: "budgetLimited",
    tokensUsed: expect.toSatisfy((used) => used >= 5000),
  });
  await expect(task.call("PATCH /goal", { body: { status: "active" } })).rejects.toMatchObject({
    hint: expect.stringContaining("Raise"),
  });

  const tokenBudget = first.task.goal.tokensUsed + 2000;
  await task.call("PATCH /goal", { body: { status: "active", tokenBudget } });
  expect((await task.ended(2)).task.goal).toMatchObject({
    status: "budgetLimited",
    tokensUsed: expect.toSatisfy((used) => used >= tokenBudget),
  });
});

test("a goal can be paused, resumed to completion, and cleared", async () => {
  const task = await start([say("Ready.")]);
  await task.ended();
  const busy = gate();
  let isDone = false;
  const work = (context) =>
    (isDone ? call("update_goal", { status: "complete" }, { namespace: "goals" }) : run("sleep 0.2"))(context);
  await task.call("PUT /goal", { body: { objective: slipway.model.script([busy, work]).prompt } });
  await busy.reached;
  await task.call("PATCH /goal", { body: { status: "paused" } });
  await task.ordersArrived();
  busy.release();
  expect((await task.ended(2)).task).toMatchObject({
    status: "idle",
    outcome: "completed",
    goal: { status: "paused" },
  });

  isDone = true;
  await task.call("PATCH /goal", { body: { status: "active" } });
  expect((await task.ended(3)).task.goal.status).toBe("complete");
  expect((await task.call("DELETE /goal")).goal).toBeNull();
  expect((await slipway.followUp(task.id, [call("get_goal", {}, { namespace: "goals" })])).outputs[0]).toContain(
    '"goal":null',
  );
});

test("after a crash a goal waits for a person, also through another turn", async () => {
  const task = await start([say("Ready.")]);
  await task.ended();
  const held = gate();
  const round = slipway.model.script([held]);
  await task.call("PUT /goal", { body: { objective: round.prompt } });
  await held.reached;
  process.kill(findProcess(/dist\/runner\/main\.js/).pid, "SIGKILL");
  expect((await task.ended(2)).task).toMatchObject({ outcome: "interrupted", goal: { status: "paused" } });

  const { task: after } = await slipway.followUp(task.id, [say("Only this.")]);
  expect(after).toMatchObject({ status: "idle", outcome: "completed", goal: { status: "paused" } });
  expect(round.requests).toHaveLength(1);
});

test("a goal that a usage limit interrupts is taken up again when the limit lifts", async () => {
  const round = slipway.model.script([
    httpError(429, { resetsInSeconds: 1, times: 1 }),
    call("update_goal", { status: "complete" }, { namespace: "goals" }),
  ]);
  const task = await start([say("On it.")], { goal: { objective: round.prompt } });
  expect((await task.ended()).turn.problem.code).toBe("rate_limited");
  expect((await task.ended(2)).task.goal.status).toBe("complete");
});

test("a goal that the model sets itself is shown and pursued like any other", async () => {
  const objective = slipway.model.script([call("update_goal", { status: "complete" }, { namespace: "goals" })]).prompt;
  const task = await start([call("create_goal", { objective }, { namespace: "goals" })]);
  expect((await task.ended()).task).toMatchObject({ outcome: "completed", goal: { objective, status: "complete" } });
});

test("the sample's script gives a goal up instead of repeating itself", async () => {
  const name = await slipway.publish(new Remote({ "a.txt": "a\n" }), { scriptedModel: true });
  const task = await DrivenTask.start(slipway, name, [], { goal: { objective: "Everything." } });
  expect((await task.ended()).task).toMatchObject({ outcome: "completed", goal: { status: "blocked" } });
});

test("a goal goes on under new permissions from its next round", async () => {
  const busy = gate();
  const isSecondRound = () => round.requests.length > 2;
  const work = (context) => (isSecondRound() ? tryWrites : run("true"))(context);
  const finish = (context) =>
    (isSecondRound() ? call("update_goal", { status: "complete" }, { namespace: "goals" }) : say("More to do."))(
      context,
    );
  const round = slipway.model.script([busy, work, finish]);
  const task = await start([say("On it.")], { goal: { objective: round.prompt } });
  await busy.reached;
  await task.call("PATCH", { body: { settings: { permissions: "read-only" } } });
  await task.ordersArrived();
  busy.release();
  expect((await task.ended()).turn).toMatchObject({
    status: "completed",
    settings: { permissions: { sandbox: "danger-full-access" } },
  });

  const { outputs, task: head } = await task.ended(2, round);
  expect([outputs[0], head.goal.status]).toEqual(["refused refused", "complete"]);

  // A restart of the sandbox must not reopen it.
  await task.call("PATCH", { body: { settings: { permissions: "full" } } });
  expect((await slipway.followUp(task.id, [call("get_goal", {}, { namespace: "goals" })])).outputs[0]).toContain(
    '"complete"',
  );
});

test("during a limit's pause a message takes the goal along, and pausing the goal calls the resumption off", async () => {
  const limited = async () => {
    const round = slipway.model.script([
      httpError(429, { resetsInSeconds: 600, times: 1 }),
      call("update_goal", { status: "complete" }, { namespace: "goals" }),
    ]);
    const task = await start([say("On it.")], { goal: { objective: round.prompt } });
    expect((await task.until(({ pause }) => pause)).goal.status).toBe("usageLimited");
    return task;
  };
  expect((await slipway.followUp((await limited()).id, [say("Sooner.")])).task.goal.status).toBe("complete");
  expect((await (await limited()).call("PATCH /goal", { body: { status: "paused" } })).pause).toBeNull();
});

test("what began under wider permissions ends when they change, and archiving ends background terminals", async () => {
  const task = await start([run("sleep 982", { yieldMs: 300 })]);
  await task.ended();
  await task.call("PATCH", { body: { settings: { permissions: "read-only" } } });
  const { task: head } = await slipway.followUp(task.id, [run("sleep 981", { yieldMs: 300 })]);
  expect(head.activity.terminals).toMatchObject([{ command: "sleep 981" }]);
  expect(findProcess(/^sleep 982$/)).toBeUndefined();

  await task.call("PATCH", { body: { archived: true } });
  await expect.poll(() => findProcess(/^sleep 981$/)).toBeUndefined();
});

test("a background terminal is listed, outlives its turn, and can be stopped", async () => {
  const task = await start([run("sleep 985", { yieldMs: 300 })]);
  const { terminals } = (await task.ended()).task.activity;
  expect(terminals).toMatchObject([{ command: "sleep 985" }]);
  expect(findProcess(/^sleep 985$/)).toBeDefined();

  await task.call("DELETE /background-terminals/:terminal", { terminal: terminals[0].id });
  await task.until(({ activity }) => activity.terminals.length === 0);
  await expect.poll(() => findProcess(/^sleep 985$/)).toBeUndefined();
});

test("the plan's steps, sub-agents and the context's use are shown, and compaction is a turn", async () => {
  const plan = [
    { step: "Look", status: "completed" },
    { step: "Mend", status: "in_progress" },
  ];
  const task = await start([
    call("update_plan", { plan }),
    call(
      "spawn_agent",
      { task_name: "scout", message: "Look around.", fork_turns: "none" },
      { namespace: "collaboration" },
    ),
  ]);
  expect((await task.ended()).task.activity).toMatchObject({
    steps: [
      { step: "Look", status: "completed" },
      { step: "Mend", status: "inProgress" },
    ],
    agents: [{ name: "scout", status: "completed", message: expect.any(String) }],
    context: { tokens: expect.toSatisfy((tokens) => tokens > 0), window: expect.any(Number) },
  });

  await task.call("POST /compact");
  const { turn, entries } = await task.ended(2);
  expect(turn.status).toBe("completed");
  expect(entries.map(({ body }) => body.item?.type)).toContain("contextCompaction");
});
