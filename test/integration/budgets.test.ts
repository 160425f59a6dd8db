import { afterAll, afterEach, expect, test } from "vitest";
import { sample } from "../../protocol/sample.ts";
import { usagePerResponse } from "../../runner/scripted/player.ts";
import { gate, hang, run, type Step, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { MODEL_KEY, startInstall } from "../support/install.ts";
import { type Colleague, operatorOf } from "../support/people.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall({ args: ["--max-tasks", "3"] });
afterAll(() => slipway.close());
const operator = await operatorOf(slipway);
const [member, environment] = await Promise.all([
  operator.invite("=HYPERLINK(1)"),
  slipway.publish(new Remote({ "a.txt": "a\n" })),
]);

const PER_REQUEST = usagePerResponse.inputTokens + usagePerResponse.outputTokens;
const commands = (count: number): Step[] => Array.from({ length: count }, () => run("true"));
const setLimits = (body: object) => operator.call("PUT /teams/:team/limits", { body });
const usage = (query = {}, who = operator) => who.call("GET /teams/:team/usage", { query });
const requestsOf = async (task: string): Promise<number> => (await usage({ task })).total.requests;

/** What the month has used, once a task's requests have all been counted. */
async function spentAfter({ id, script }: DrivenTask): Promise<number> {
  await expect.poll(() => requestsOf(id)).toBe(script.requests.length);
  const { inputTokens, outputTokens } = (await usage()).total;
  return inputTokens + outputTokens;
}

/** A shared task, so that the operator can follow it. */
async function startAs(who: Colleague, steps: Step[], place = environment): Promise<DrivenTask> {
  const script = slipway.model.script(steps);
  const { id } = await who.call("POST /teams/:team/tasks", {
    body: { environment: place, prompt: script.prompt, shared: true },
  });
  return new DrivenTask(slipway, id, script);
}

afterEach(() => setLimits({}));

let spent = 0;

test("usage is told by person, environment, model and task, at prices that can be entered afterwards", async () => {
  const tasks = [await startAs(operator, [say("One.")]), await startAs(member, [...commands(1), say("Two.")])];
  for (const task of tasks) {
    await task.ended();
    spent = await spentAfter(task);
  }
  expect((await usage()).total).toMatchObject({
    requests: 3,
    inputTokens: 3600,
    dollars: 0,
    unpricedTokens: 3 * PER_REQUEST,
  });

  const model = tasks[0].script.requests[0].body.model;
  await operator.call("PUT /teams/:team/prices", {
    body: { prices: [{ model, input: 1000, cachedInput: 100, output: 2000 }] },
  });
  const groups = async (by: string, who = operator) =>
    (await usage({ by }, who)).groups.map(({ key, dollars }) => [key, +dollars.toFixed(2)]);
  expect(await groups("person")).toEqual([
    [member.id, 2.2],
    [operator.id, 1.1],
  ]);
  expect(await groups("environment")).toEqual([[environment, 3.3]]);
  expect(await groups("model")).toEqual([[model, 3.3]]);
  expect(await groups("task")).toEqual([
    [tasks[1].id, 2.2],
    [tasks[0].id, 1.1],
  ]);
  expect(await groups("person", member)).toEqual([[member.id, 2.2]]);
  await expect(usage({ person: operator.id }, member)).rejects.toMatchObject({ code: "forbidden" });
  await expect(usage({ from: "2027-02-01", to: "2027-01-01" })).rejects.toMatchObject({ code: "invalid_request" });

  const csv = await (await operator.call("GET /teams/:team/usage.csv")).text();
  expect(csv).toContain(`"'=HYPERLINK(1)","${member.id}","${environment}"`);
  expect(csv).toContain('"team",2,2400,400,80,20,2.2\r\n');
});

test("a budget warns first, stops the turn before its next request, and lets it go on once it is raised", async () => {
  await setLimits({ team: { tokens: spent + 7.5 * PER_REQUEST } });
  const task = await startAs(operator, [...commands(20), say("Never.")]);
  const { turn, entries } = await task.ended();
  expect(turn.problem).toMatchObject({
    code: "budget_spent",
    message: expect.stringContaining("The team's monthly budget"),
  });
  expect(task.script.requests).toHaveLength(8);
  expect(entries.filter(({ body }) => body.kind === "notice").map(({ text }) => text)).toEqual([
    expect.stringMatching(/is 8\d% spent/),
  ]);
  spent = await spentAfter(task);
  expect((await member.call("GET /teams/:team/budgets")).budgets).toMatchObject([
    { of: "team", unit: "tokens", spent },
  ]);

  const own = { kind: "responses", baseUrl: slipway.model.url, apiKey: MODEL_KEY };
  await operator.call("PUT /teams/:team/personal-connections", { body: own });
  const paidPersonally = await slipway.runTask(environment, [say("Mine.")]);
  await operator.call("DELETE /teams/:team/personal-connections/:slot", { slot: "codex" });
  expect(paidPersonally.turn.status).toBe("completed");
  await expect.poll(() => requestsOf(paidPersonally.id)).toBe(1);
  expect((await member.call("GET /teams/:team/budgets")).budgets).toMatchObject([{ spent }]);

  await setLimits({ team: { tokens: spent + 100 * PER_REQUEST } });
  expect((await slipway.followUp(task.id, [say("Again.")])).turn.status).toBe("completed");
});

test("a person's budget that is set in the midst of their turn stops it, and nobody else's", async () => {
  const holds = [gate(), gate()];
  const tasks = [
    await startAs(member, [holds[0], run("true"), say("Never.")]),
    await startAs(operator, [holds[1], run("true"), say("Done.")]),
  ];
  await Promise.all(holds.map(({ reached }) => reached));
  await expect.poll(async () => (await operator.call("GET /operator/teams")).teams[0].runningTurns).toBe(2);
  await setLimits({ member: { dollars: 1 }, people: { [operator.id]: { dollars: null } } });
  await tasks[0].ordersArrived();
  for (const hold of holds) hold.release();
  expect((await tasks[0].ended()).turn.problem?.message).toBe("This person's monthly budget of $1.00 is spent.");
  expect((await tasks[1].ended()).turn.status).toBe("completed");
});

test("under a budget in dollars, a model without a price is refused", async () => {
  await operator.call("PUT /teams/:team/prices", { body: { prices: [] } });
  await setLimits({ team: { dollars: 1000 } });
  const { turn, script } = await slipway.runTask(environment, [say("Never.")]);
  expect(turn.problem?.message).toContain("has no price");
  expect(script.requests).toEqual([]);
});

test("an answer that is cut off is counted by an estimate", async () => {
  const written = gate();
  const task = await startAs(operator, [say("word ".repeat(400), { pauseAt: written })]);
  await slipway.followTask(task.id).until(({ entries }) => entries.some(({ text }) => text.length === 2000));
  await task.call("POST /stop");
  await expect
    .poll(async () => (await usage({ task: task.id })).total)
    .toMatchObject({ requests: 1, outputTokens: 500 });
});

test("turns past a limit wait without a runner and say why, and a colleague's goes ahead of a backlog", async () => {
  await setLimits({ team: { turns: 2 }, member: { turns: 1 } });
  const hold = gate();
  const first = await startAs(operator, [hold, say("First.")]);
  await hold.reached;
  const second = await startAs(operator, [say("Second.")]);
  expect(await second.until(({ waitingFor }) => waitingFor)).toMatchObject({
    status: "queued",
    awake: false,
    waitingFor: "Whoever sent this may run 1 turn at once.",
  });
  expect((await (await startAs(member, [say("Meanwhile.")])).ended()).turn.status).toBe("completed");
  expect(second.script.requests).toEqual([]);

  await first.send([say("Queued.")]);
  hold.release();
  const [queued, waited] = [await first.ended(2), await second.ended()];
  expect([queued.turn.status, waited.turn.status]).toEqual(["completed", "completed"]);
  expect(waited.turn.endedAt).toBeLessThan(queued.turn.endedAt);
});

test("one team's backlog on a full runner does not keep another team waiting", async () => {
  const other = await operator.found("Other");
  const draft = { repositories: [{ url: sample.repositoryUrl }] };
  await other.call("PUT /teams/:team/connections", {
    body: { kind: "responses", baseUrl: slipway.model.url, apiKey: MODEL_KEY },
  });
  await other.call("POST /teams/:team/environments", { body: { name: "own", draft } });
  await other.call("POST /teams/:team/environments/:environment/builds", { environment: "own" });
  const built = async () =>
    (await other.call("GET /teams/:team/environments/:environment", { environment: "own" })).newestBuild?.status;
  await expect.poll(built).toBe("succeeded");
  await other.call("POST /teams/:team/environments/:environment/publish", { environment: "own" });

  const holds = [gate(), gate(), gate()];
  const running = await Promise.all(holds.map((hold) => startAs(operator, [hold, say("Done.")])));
  await Promise.all(holds.map(({ reached }) => reached));
  const backlog = await Promise.all([1, 2, 3].map(() => startAs(operator, [hang()])));
  for (const task of backlog) await task.until(({ waitingFor }) => waitingFor);
  const hold = gate();
  const late = await startAs(other, [hold], "own");
  const waitingFor = async () => (await other.call("GET /teams/:team/tasks/:task", { task: late.id })).waitingFor;
  await expect.poll(waitingFor).toContain("Number 1 in line");

  holds[0].release();
  await hold.reached;
  expect(backlog.flatMap(({ script }) => script.requests)).toEqual([]);
  await Promise.all([...backlog, ...running].map((task) => task.call("POST /stop")));
});
