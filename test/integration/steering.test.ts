import { afterAll, expect, test } from "vitest";
import { gate, hang, httpError, run, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall();
afterAll(() => slipway.close());
const remote = new Remote({ "a.txt": "a\n" });
const environment = await slipway.publish(remote);

const messagesOf = ({ entries }) =>
  entries.flatMap(({ body, text }) => (body.kind === "message" ? [[body.action, text]] : []));
const timesSent = (request, { prompt }) =>
  request.body.input.filter((item) => item.role === "user" && JSON.stringify(item).includes(prompt)).length;

/** A task whose first turn is held in the model until `busy` is released. */
async function busyTask(...after) {
  const busy = gate();
  const task = await DrivenTask.start(slipway, environment, [busy, ...after]);
  await busy.reached;
  return { task, busy };
}

test("a steer joins the running turn, once, where Codex read it", async () => {
  const { task, busy } = await busyTask(run("sleep 0.5"));
  const steer = await task.send([run("echo steered")], { mode: "steer" });
  expect(steer.turn).toBeNull();
  await task.ordersArrived();
  busy.release();

  const played = await task.ended(1, steer.script);
  expect(played.outputs).toEqual(["steered"]);
  expect(messagesOf(played)).toEqual([
    ["prompt", task.script.prompt],
    ["steer", steer.script.prompt],
  ]);
  expect(timesSent(steer.script.requests.at(-1), steer.script)).toBe(1);
  expect(played.task).toMatchObject({ status: "idle", queue: [], turn: { number: 1 } });
});

test("a steer that comes after Codex has finished becomes the next turn, ahead of the queue", async () => {
  const slow = await slipway.publish(remote, { checks: ["sleep 2"] });
  const task = await DrivenTask.start(slipway, slow, [run("echo b > a.txt")]);
  await slipway.followTask(task.id).until(({ entries }) => entries.some(({ body }) => body.kind === "check"));
  const queued = await task.send([say("Queued.")]);
  const steer = await task.send([say("Steered.")], { mode: "steer" });

  expect(messagesOf(await task.ended(2))).toEqual([["prompt", steer.script.prompt]]);
  expect(messagesOf(await task.ended(3))).toEqual([["prompt", queued.script.prompt]]);
});

test("the queue runs by itself, as edited, reordered and thinned", async () => {
  const { task, busy } = await busyTask();
  const append = (word) => [run(`echo ${word} >> order.txt; xargs < order.txt`)];
  const [one, two, three] = [
    await task.send(append("one")),
    await task.send(append("two")),
    await task.send(append("three")),
  ];
  const edited = slipway.model.script(append("edited"));
  await task.call("PATCH /queue/:message", { message: one.message, body: { prompt: edited.prompt } });
  await task.call("DELETE /queue/:message", { message: two.message });
  await task.call("PATCH /queue/:message", { message: three.message, body: { position: 1 } });
  const reached = edited.nextRequest();
  busy.release();

  await reached;
  expect((await task.ended(3, edited)).outputs).toEqual(["three edited"]);
  expect([one, two].flatMap(({ script }) => script.requests)).toEqual([]);
  await expect(task.call("DELETE /queue/:message", { message: three.message })).rejects.toMatchObject({
    code: "not_found",
  });
});

test("after a Stop the queue is paused and keeps an unread steer; a message can be sent now, and the rest resumed", async () => {
  const { task } = await busyTask();
  const queued = await task.send([say("Queued.")]);
  const steer = await task.send([say("Steered.")], { mode: "steer" });
  await task.call("POST /stop");
  const stopped = await task.until(({ status }) => status === "idle");
  expect(stopped).toMatchObject({
    queuePaused: true,
    queue: [{ id: steer.message, steer: false }, { id: queued.message }],
  });

  await task.call("POST /queue/:message/send", { message: queued.message });
  expect((await task.ended(2)).task).toMatchObject({
    status: "idle",
    queuePaused: true,
    queue: [{ id: steer.message }],
  });
  await task.call("PUT /queue", { body: { paused: false } });
  expect((await task.ended(3)).task).toMatchObject({ queuePaused: false, queue: [] });
  expect(timesSent(steer.script.requests.at(-1), steer.script)).toBe(1);
});

test("after a failure the queue is paused, and Continue goes on with the turn and then the queue", async () => {
  const { task, busy } = await busyTask(httpError(400, { times: 1 }));
  const queued = await task.send([say("Queued.")]);
  busy.release();
  expect((await task.ended()).task).toMatchObject({ outcome: "failed", queuePaused: true });

  await task.call("POST /continue");
  expect(messagesOf(await task.ended(2))).toEqual([["prompt", expect.stringContaining("Continue")]]);
  expect((await task.ended(3)).turn.status).toBe("completed");
  expect(timesSent(queued.script.requests[0], task.script)).toBe(1);
});

test("Continue sends the prompt itself when Codex never got it", async () => {
  const task = await DrivenTask.start(slipway, environment, [run("cat a.txt")], { branch: "soon" });
  expect((await task.ended()).turn.problem.code).toBe("branch_unknown");
  remote.commit({ "a.txt": "soon\n" }, "soon");
  await task.call("POST /continue");
  expect((await task.ended(2)).outputs).toEqual(["soon"]);
});

test("a usage limit pauses the task with the reason, and it goes on by itself when the limit lifts", async () => {
  const limit = httpError(429, { message: "The weekly limit is reached.", resetsInSeconds: 2, times: 1 });
  const { task, busy } = await busyTask(limit, run("echo resumed"));
  await task.send([say("Queued.")]);
  const journal = slipway.followTask(task.id);
  await journal.until(() => true);
  busy.release();

  const { pause, queuePaused } = (await journal.until(({ head }) => head.pause)).head;
  expect(pause.problem).toMatchObject({ code: "rate_limited", message: expect.stringContaining("weekly limit") });
  expect(queuePaused).toBe(false);
  const resumed = await task.ended(2);
  expect(resumed.outputs).toEqual(["resumed"]);
  expect(resumed.turn.startedAt).toBeGreaterThanOrEqual(pause.until);
  expect((await task.ended(3)).turn.status).toBe("completed");
});

test("Stop calls off the resumption after a limit", async () => {
  const task = await DrivenTask.start(slipway, environment, [httpError(429, { code: "insufficient_quota" })]);
  await task.until(({ pause }) => pause);
  expect((await task.call("POST /stop")).pause).toBeNull();
});

test("a turn is interrupted at its environment's time limit, with its changes", async () => {
  const task = await DrivenTask.start(slipway, await slipway.publish(remote, { turnSeconds: 3 }), [
    run("echo b > a.txt"),
    hang(),
  ]);
  expect((await task.ended()).turn).toMatchObject({
    status: "interrupted",
    problem: { code: "timed_out" },
    changes: { files: 1 },
  });
});
