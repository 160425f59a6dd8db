import { Webhook } from "standardwebhooks";
import { afterAll, expect, test } from "vitest";
import { EXAMPLES } from "../../protocol/examples.ts";
import { call, run, say } from "../../runner/scripted/steps.ts";
import { extensionsOf } from "../support/extensions.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { operatorOf } from "../support/people.ts";
import { DrivenTask } from "../support/task.ts";
import { startReceiver } from "../support/webhook-receiver.ts";

const receiver = await startReceiver();
const install = await startInstall(receiver.installOptions);
afterAll(async () => {
  await install.close();
  receiver.close();
});

const operator = await operatorOf(install);
const colleague = await operator.invite("Member");
const [admin, member] = [operator, colleague].map(extensionsOf);
const hookFile = (command: string) => ({
  ".codex/hooks.json": JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command }] }] } }),
});
const remote = new Remote({ "a.txt": "a\n", ...hookFile("echo first $GREETING >/tmp/hooked") });
const environment = await install.publish(remote);

const use = (name: string, input: object = {}) => call(name, input, { namespace: "custom" });
const toolOf = (name: string, backend: object, more = {}) => ({
  kind: "tool",
  name,
  description: "A tool.",
  inputSchema: { type: "object" },
  backend,
  ...more,
});
const callsOf = async ({ id }, person = operator) =>
  (await person.call("GET /teams/:team/tool-calls", { query: { task: id } })).calls.reverse();
const start = (steps, options = {}) => DrivenTask.start(install, environment, [...steps, say("Done.")], options);

test("the echo example is called with validated arguments by both kinds of model, and each call is logged", async () => {
  await admin.add(EXAMPLES.tool);
  const task = await start([use("echo", { message: "$(id) 'hi'" }), use("echo", { message: 1 })], {
    settings: { model: "gpt-5.5" },
  });
  expect((await task.ended()).outputs).toEqual([
    `{"message":"$(id) 'hi'"}`,
    expect.stringContaining("schema at #/message"),
  ]);
  expect(task.script.requests[0].body.tools).toContainEqual(expect.objectContaining({ name: "custom" }));
  expect(await callsOf(task)).toMatchObject([{ tool: "echo", status: "succeeded", turn: 1 }, { status: "failed" }]);
  expect(await callsOf(task, colleague)).toEqual([]);

  const scripted = await start([call("exec", 'text(await tools.custom__echo({ message: "in code" }))')]);
  expect((await scripted.ended()).outputs[0]).toContain("in code");
});

test.each([
  [{ type: "object", properties: { a: { type: "text" } } }, "inputSchema.properties.a.type must be one of"],
  [
    { type: "object", properties: { a: { pattern: "(" } } },
    "inputSchema.properties.a.pattern is not a regular expression",
  ],
  [{ type: "object", properties: { a: { $ref: "#/$defs/b" } } }, "points to nothing"],
  [{ type: "array" }, 'inputSchema.type must be "object"'],
])("the schema %j is refused by its field", async (inputSchema, cause) => {
  await expect(admin.add({ ...EXAMPLES.tool, name: "faulty", inputSchema })).rejects.toThrow(cause);
  expect((await admin.list()).map(({ name }) => name)).toEqual(["echo"]);
});

test("an endpoint's calls are signed; one that is cut off is not repeated, and the endpoint can be asked", async () => {
  const endpoint = receiver.newEndpoint();
  const { secret } = await admin.save(toolOf("deploy", { type: "endpoint", url: endpoint.url }));
  const task = await start([use("deploy", { to: "eu" })]);
  expect((await task.ended()).outputs).toEqual(["Thanks."]);
  const [{ key }] = await callsOf(task);
  const [{ body, headers }] = endpoint.requests;
  expect(new Webhook(secret).verify(body, headers)).toEqual({
    key,
    task: task.id,
    tool: "deploy",
    arguments: { to: "eu" },
  });
  expect(headers["idempotency-key"]).toBe(key);

  endpoint.answer = (response) => response.destroy();
  const { outputs } = await task.play(
    use("deploy", { to: "us", fast: true }),
    use("deploy", { fast: true, to: "us" }),
    say("Done."),
  );
  expect(outputs).toEqual([
    expect.stringContaining("outcome of this call is unknown"),
    expect.stringContaining("Not made"),
  ]);
  expect(endpoint.requests).toHaveLength(2);

  const [, cutOff] = await callsOf(task);
  const ask = () => task.call("POST /tool-calls/:call/enquiries", { call: cutOff.key });
  endpoint.answer = (response) => response.writeHead(404).end();
  await expect(ask()).rejects.toThrow("gave no status");
  endpoint.answer = (response) => response.end(JSON.stringify({ status: "succeeded", output: "Deployed." }));
  expect(await ask()).toMatchObject({ status: "succeeded", settledBy: { id: operator.id } });
  expect(endpoint.requests.at(-1)).toMatchObject({ body: "", headers: { "idempotency-key": cutOff.key } });
  expect((await task.play(use("deploy", { to: "us", fast: true }), say("Done."))).outputs[0]).toContain(
    "earlier call succeeded. Deployed.",
  );
  expect(endpoint.requests).toHaveLength(4);
});

test("a command that a crash cuts off has an unknown outcome until a person settles it, and a plan calls no such tool", async () => {
  const command = 'echo $SLIPWAY_IDEMPOTENCY_KEY >>calls.txt; [ "$(wc -l <calls.txt)" -gt 1 ] || sleep 100';
  await admin.add(toolOf("migrate", { type: "command", command }, { timeoutSeconds: 200 }));
  const plan = await start([use("migrate")], { settings: { plan: true } });
  expect((await plan.ended()).outputs[0]).toContain("read-only");

  const task = await start([use("migrate")]);
  const written = async () => (await task.call("GET /files/text", { query: { path: "calls.txt" } })).text;
  await task.until(({ base }) => base);
  await expect.poll(written).toMatch(/\n/);
  await install.kill();
  await install.start();
  await task.ended();
  const [cutOff] = await callsOf(task);
  expect(cutOff.status).toBe("unknown");
  expect((await task.play(use("migrate"), say("Done."))).outputs[0]).toContain("Not made");
  expect(await written()).toBe(`${cutOff.key}\n`);

  const settle = () => task.call("PUT /tool-calls/:call/outcome", { call: cutOff.key, body: { status: "failed" } });
  await settle();
  await expect(settle()).rejects.toMatchObject({ code: "wrong_state" });
  await task.play(use("migrate"), say("Done."));
  expect((await callsOf(task)).map(({ status }) => status)).toEqual(["failed", "failed", "succeeded"]);
});

test("a repository's hook runs only once an admin has trusted its hash, and a change needs that again", async () => {
  await operator.call("PUT /teams/:team/values", {
    body: { values: [{ kind: "variable", name: "GREETING", value: "hello" }] },
  });
  const ran = async () =>
    (await install.runTask(environment, [run("cat /tmp/hooked 2>&- || echo never"), say("Done.")])).outputs[0];
  const found = async () => (await member.inspect("hooks", { environment, fresh: "true" })).hooks[0];
  const trustOf = ({ key, hash }) => ({ kind: "hookTrust", name: key, hash });
  const here = { scope: "environment", environment };

  const hook = await found();
  expect(hook).toMatchObject({ source: "repository", event: "UserPromptSubmit", trust: "untrusted" });
  for (const place of [here, { scope: "personal" }])
    await expect(member.add(trustOf(hook), place)).rejects.toMatchObject({ code: "forbidden" });
  for (const config of [{ hooks: { state: { [hook.key]: { trusted_hash: hook.hash } } } }, { bypass_hook_trust: true }])
    await expect(start([], { options: { config } })).rejects.toThrow("is for an admin to decide");
  expect(await ran()).toBe("never");

  await admin.add(trustOf(hook), here);
  expect(await ran()).toBe("first hello");
  remote.commit(hookFile("echo second >/tmp/hooked"));
  expect(await ran()).toBe("never");
  const changed = await found();
  expect(changed.trust).toBe("changed");
  await admin.add(trustOf(changed), here);
  expect(await ran()).toBe("second");
});

test("the example Stop hook asks once for a fix, and then lets Codex stop", async () => {
  await admin.add(EXAMPLES.hook);
  const options = { config: { features: { codex_hooks: false } } };
  const task = await start([run("echo 'b ' >>a.txt")], { options });
  expect((await task.ended()).turn.status).toBe("completed");
  const requests = install.model.requests
    .map(({ body }) => JSON.stringify(body))
    .filter((body) => body.includes(task.script.prompt));
  expect(requests.map((body) => body.includes("trailing whitespace"))).toEqual([false, false, true]);

  const { runs } = await task.call("GET /hook-runs");
  expect(runs.filter(({ event }) => event === "Stop")).toMatchObject([
    { name: "fix-once", status: "completed" },
    { name: "fix-once", status: "blocked", output: expect.stringContaining("Fix these before you stop") },
  ]);
  expect((await operator.call("GET /teams/:team/hook-runs", { query: { environment } })).runs[0]).toEqual(runs[0]);
  expect((await colleague.call("GET /teams/:team/hook-runs")).runs).toEqual([]);
  expect((await task.call("GET /hooks")).hooks.map(({ source, trust }) => [source, trust]).sort()).toEqual([
    ["extension", "trusted"],
    ["repository", "trusted"],
  ]);
});
