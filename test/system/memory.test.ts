import { expect, test, vi } from "vitest";
import { run, type Step, say } from "../../runner/scripted/steps.ts";
import { storedObjects } from "../bench/fixtures/storage.ts";
import { Remote } from "../support/git.ts";
import { operatorOf } from "../support/people.ts";
import { refusal } from "../support/provider.ts";
import { startProviderInstall } from "../support/provider-install.ts";
import { DrivenTask } from "../support/task.ts";

const { install, provider } = await startProviderInstall();

const operator = await operatorOf(install);
const colleague = await operator.invite("Member");
const environment = await install.publish(new Remote({ "a.txt": "a\n" }));

const HOME = "/slipway/codex-home";

const about = (route: string, input = {}, person = operator) => {
  const [method, path = ""] = route.split(" ");
  return person.call(`${method} /teams/:team/environments/:environment/memory${path}`, { environment, ...input });
};

const memoryOnce = (condition) =>
  vi.waitUntil(async () => [await about("GET")].find(condition), { timeout: 60_000, interval: 100 });

async function update() {
  const { tasks } = await about("POST /updates");
  return { tasks, ...(await memoryOnce(({ isUpdating }) => !isUpdating)) };
}

/** Plays a task's first turn, with `words` in its prompt. */
async function tell(words: string, { steps = [say("Noted.")] as Step[], person = operator, ...options } = {}) {
  const script = install.model.script(steps);
  const body = { environment, prompt: `${script.prompt} ${words}`, ...options };
  const { id } = await person.call("POST /teams/:team/tasks", { body });
  await vi.waitUntil(
    async () => (await person.call("GET /teams/:team/tasks/:task", { task: id })).status === "idle",
    60_000,
  );
  return new DrivenTask(install, id, script);
}

const heardBy = ({ script }): string => JSON.stringify(script.requests[0].body);

test("until a person turns it on, nothing is remembered and no model is asked", async () => {
  await tell("I prefer tabs.");
  expect(await operator.call("GET /teams/:team/memory")).toMatchObject({ memories: [{ environment, enabled: false }] });
  await expect(about("POST /updates")).rejects.toMatchObject({ code: "wrong_state" });
  expect(provider.memoryRequests).toEqual([]);
});

test("a memory of a task that had nothing to note does not keep later ones from starting", async () => {
  const environment = await install.publish(new Remote({ "a.txt": "a\n" }));
  await install.about(environment, "PUT /memory", { body: { enabled: true } });
  await tell("Hello.", { environment });
  await install.about(environment, "POST /memory/updates");
  await vi.waitUntil(async () => !(await install.about(environment, "GET /memory")).isUpdating, 60_000);
  expect(await install.about(environment, "GET /memory")).toMatchObject({ notes: [], updatedAt: expect.any(Number) });
  expect((await install.runTask(environment, [])).turn.status).toBe("completed");
});

test("what is made of one task is in the next one's request to the model, and in nobody else's", async () => {
  await about("PUT", { body: { enabled: true } });
  await about("PUT", { body: { enabled: true } }, colleague);
  const memory = await update();
  expect(memory).toMatchObject({ tasks: 1, problem: null, summary: expect.stringContaining("- I prefer tabs.") });
  expect(memory.notes).toMatchObject([{ text: expect.stringContaining("I prefer tabs.") }]);
  await vi.waitFor(async () => {
    const { groups } = await operator.call("GET /teams/:team/usage", { query: { by: "model" } });
    const metered = groups.filter(({ key }) => provider.memoryRequests.some(({ model }) => model === key));
    expect(metered.reduce((sum, { requests }) => sum + requests, 0)).toBe(provider.memoryRequests.length);
  });

  const read = { settings: { memory: "read" }, steps: [run(`cat ${HOME}/memories_v2/rollout_summaries/*`)] };
  const next = await tell("I prefer secrets.", read);
  expect(heardBy(next)).toContain("I prefer tabs.");
  expect(next.script.outputs[0]).toContain("I prefer tabs.");

  const elsewhere = await install.publish(new Remote({ "b.txt": "b\n" }));
  for (const other of [
    { person: colleague },
    { shared: true },
    { environment: elsewhere },
    { settings: { memory: "off" } },
  ]) {
    const task = await tell("I prefer secrets.", { ...read, settings: {}, ...other });
    expect(heardBy(task) + task.script.outputs[0]).not.toContain("tabs.");
  }
  expect(await about("GET", {}, colleague)).toMatchObject({ summary: "", notes: [] });
  expect(await update()).toMatchObject({ tasks: 0, summary: memory.summary });
});

test("under Codex's own sandbox a task reads the notes, and cannot change them", async () => {
  const notes = `${HOME}/memories_v2/rollout_summaries`;
  const settings = { memory: "read", permissions: "ask" };
  const { script } = await tell("Hello.", { settings, steps: [run(`cat ${notes}/*; touch ${notes}/new`)] });
  expect(script.outputs[0]).toMatch(/I prefer tabs\..*Read-only file system/s);
});

test("a task that is shared loses the memory, in its thread's past too", async () => {
  const task = await tell("Hello.");
  expect(heardBy(task)).toContain("I prefer tabs.");
  await task.call("PUT /sharing", { body: { shared: true } });
  const played = await task.play(run(`grep -Rls "prefer ta[b]s" ${HOME} /etc/codex /tmp; echo searched`));
  expect(played.outputs).toEqual(["searched"]);
  expect(heardBy(played)).not.toContain("I prefer tabs.");
});

test("neither a task that has been shared nor a fork brings in what was kept out", async () => {
  const shared = await tell("I prefer company.", { shared: true });
  await shared.call("PUT /sharing", { body: { shared: false } });
  const kept = await tell("I prefer silence.");
  await kept.call("PATCH", { body: { settings: { memory: "off" } } });
  const fork = (task: DrivenTask) => task.call("POST /forks", { body: {} });
  await fork(shared);
  expect((await fork(kept)).settings.memory).toBe("off");
  expect(await update()).toMatchObject({ tasks: 0 });
});

test("later tasks add to it one after the other, and it reaches a task whose mode is changed", async () => {
  const late = await tell("Hello.", { settings: { memory: "off" } });
  await tell("I prefer short names.");
  const request = run(`echo '- Deploys are on Fridays.' >${HOME}/memories_v2/extensions/ad_hoc/notes/a.md`);
  await tell("Remember this.", { steps: [request], settings: { permissions: "ask" } });
  const { tasks, summary, problem } = await update();
  expect([tasks, problem]).toEqual([2, null]);
  for (const fact of ["I prefer tabs.", "I prefer short names.", "Fridays"]) expect(summary).toContain(fact);

  await late.call("PATCH", { body: { settings: { memory: "read" } } });
  expect(heardBy(await late.play(say("Now I know.")))).toContain("I prefer short names.");
});

test("a provider's refusal is shown, leaves the memory as it was, and can be made up for", async () => {
  const { summary } = await about("GET");
  await tell("I prefer green tests.");
  provider.memoryAnswers.push(refusal(400, "This model is retired."));
  expect(await update()).toMatchObject({
    summary,
    problem: { message: expect.stringContaining("This model is retired.") },
  });
  expect(await update()).toMatchObject({ problem: null, summary: expect.stringContaining("green tests") });
});

test("a reset forgets all, in tasks that had it and in an update that is under way", async () => {
  const task = await tell("I prefer dark themes.");
  const [held, asked] = [Promise.withResolvers<undefined>(), provider.memoryRequests.length];
  provider.memoryAnswers.push(held.promise);
  await about("POST /updates");
  await vi.waitUntil(() => provider.memoryRequests.length > asked, 30_000);
  expect(await about("DELETE")).toMatchObject({ enabled: true, updatedAt: null });
  held.resolve(undefined);

  expect(await update()).toMatchObject({ tasks: 0, summary: "", notes: [] });
  expect(heardBy(await task.play(say("Gone.")))).not.toContain("I prefer tabs.");
});

test("a task that has rested is added by itself, also after a restart", async () => {
  await install.restart({ args: ["--memory-rest", "2s"] });
  await tell("I prefer small commits.");
  const { summary } = await memoryOnce(({ updatedAt }) => updatedAt);
  expect(summary.match(/I prefer .*/g)).toEqual(["I prefer small commits."]);
});

test("a memory goes with its person's membership, with all its files", async () => {
  await tell("I prefer leaving.", { person: colleague });
  await vi.waitUntil(async () => (await about("GET", {}, colleague)).updatedAt, 60_000);
  const stored = () => storedObjects(install, `/bundles/${colleague.id}-`);
  await vi.waitFor(() => expect(stored()).toHaveLength(2));
  await operator.call("DELETE /teams/:team/members/:person", { person: colleague.id });
  expect(stored()).toEqual([]);
  await colleague.client.call("POST /account/teams", { body: { invitation: await operator.invitation() } });
  expect(await about("GET", {}, colleague)).toMatchObject({ enabled: false, summary: "" });
});
