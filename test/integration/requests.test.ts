import { afterAll, expect, test } from "vitest";
import { call, hang, patch, run, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { mcpServerFiles } from "../support/mcp-server.ts";
import { descendantsOf } from "../support/processes.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall({ args: ["--max-tasks", "1"] });
afterAll(() => slipway.close());
const environment = await slipway.publish(new Remote({ "a.txt": "a\n" }));

const escalate = (cmd) =>
  call("exec_command", { cmd, sandbox_permissions: "require_escalated", justification: "It must write." });
const appendLine = escalate("echo line >> log.txt");
const start = (permissions, steps, name = environment) =>
  DrivenTask.start(slipway, name, steps, { settings: { permissions } });
const history = async (task) => (await task.call("GET /requests")).requests;

test("of two answers at once one wins, the command runs once, and the history says who decided", async () => {
  const task = await start("read-only", [appendLine, run("cat log.txt")]);
  const request = await task.request();
  expect(request).toMatchObject({
    type: "command",
    code: expect.stringContaining("echo line"),
    detail: expect.stringContaining("It must write."),
  });
  expect((await task.call("GET")).status).toBe("waiting");

  const answers = await Promise.allSettled([task.answer(request, "accept"), task.answer(request, "accept")]);
  expect(answers.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  expect(answers.find(({ reason }) => reason).reason).toMatchObject({
    code: "request_closed",
    message: expect.stringContaining("already answered"),
  });
  const { outputs, task: head } = await task.ended();
  expect(outputs.at(-1)).toBe("line");
  expect(await history(task)).toMatchObject([
    { turn: 1, state: { status: "answered", by: head.createdBy, choice: { id: "accept" } } },
  ]);
});

test("a declined command does not run, and declining with a stop interrupts the turn", async () => {
  const task = await start("ask", [appendLine, appendLine]);
  await task.answer(await task.request(), "decline");
  await task.answer(await task.request(), "cancel");
  expect((await task.ended()).turn).toMatchObject({ status: "interrupted", changes: null });
});

test("a sub-agent's request says whose it is, and declining with a stop ends the whole turn", async () => {
  const delegate = call(
    "spawn_agent",
    { task_name: "scout", message: "Append.", fork_turns: "all" },
    { namespace: "collaboration" },
  );
  // The sub-agent inherits the conversation and so this script, but sees the call that made it as aborted.
  const part = (context) => (context.results[0].output === "aborted" ? appendLine : hang())(context);
  const task = await start("read-only", [delegate, part]);
  const request = await task.request();
  expect(request.title).toContain("sub-agent");
  await task.answer(request, "cancel");
  expect((await task.ended()).turn).toMatchObject({ status: "interrupted", changes: null });
});

test("an approval with a lasting scope is not asked for again", async () => {
  const task = await start("read-only", [
    appendLine,
    appendLine,
    patch("*** Add File: b.txt\n+one"),
    patch("*** Update File: b.txt\n@@\n-one\n+two"),
    run("cat log.txt b.txt"),
  ]);
  await task.answer(await task.request(), "acceptAlways");
  const change = await task.request();
  expect(change).toMatchObject({ type: "files", code: expect.stringMatching(/b\.txt\none/) });
  await task.answer(change, "acceptForSession");

  expect((await task.ended()).outputs.at(-1)).toBe("line\nline\ntwo");
  expect(await history(task)).toHaveLength(2);
});

test("what was approved for good still cannot write in plan mode", async () => {
  const task = await start("read-only", [appendLine]);
  await task.answer(await task.request(), "acceptAlways");
  await task.ended();
  await task.call("PATCH", { body: { settings: { plan: true } } });
  const { turn, outputs } = await slipway.followUp(task.id, [run("echo line >> log.txt")]);
  expect(outputs[0]).toContain("Read-only file system");
  expect(turn.changes).toBeNull();
});

test("permissions that are granted for the turn let its commands through", async () => {
  const write = run("echo x > ~/note && echo wrote");
  const task = await start("ask", [
    write,
    call("request_permissions", { reason: "For a note.", permissions: { file_system: { write: ["/home/agent"] } } }),
    write,
  ]);
  const request = await task.request();
  expect(request).toMatchObject({ type: "permissions", detail: "For a note.", code: "write /home/agent" });
  await task.answer(request, "accept");

  const { outputs } = await task.ended();
  expect([outputs[0], outputs[2]]).toEqual([expect.stringContaining("Read-only file system"), "wrote"]);
});

test("under Approve for me Codex's reviewer decides, and the history says so", async () => {
  slipway.model.reviews.push(
    { outcome: "allow", rationale: "Harmless." },
    { outcome: "deny", rationale: "Too risky." },
  );
  const task = await start("auto", [appendLine, escalate("echo other >> log.txt"), run("cat log.txt")]);
  expect((await task.ended()).outputs.at(-1)).toBe("line");
  expect(await history(task)).toMatchObject([
    { request: { detail: "Harmless." }, state: { by: { id: "codex" }, choice: { accepts: true } } },
    { request: { detail: "Too risky." }, state: { choice: { accepts: false } } },
  ]);
});

test("a question takes an option or the person's own words", async () => {
  const options = [
    { label: "SQLite", description: "Small." },
    { label: "Postgres", description: "Large." },
  ];
  const questions = ["store", "cache"].map((id) => ({ id, header: id, question: `Which ${id}?`, options }));
  const task = await DrivenTask.start(slipway, environment, [call("request_user_input", { questions })], {
    settings: { plan: true },
  });
  const request = await task.request();
  await expect(task.answer(request, "accept", { store: "SQLite" })).rejects.toMatchObject({
    message: '"Which cache?" is required.',
  });
  await task.answer(request, "accept", { store: "SQLite", cache: "None, thanks" });

  expect(JSON.parse((await task.ended()).outputs[0]).answers).toEqual({
    store: { answers: ["SQLite"] },
    cache: { answers: ["None, thanks"] },
  });
});

test("an MCP server's form is checked and answered, and its link is shown", async () => {
  const name = await slipway.publish(new Remote(mcpServerFiles));
  const task = await start(
    "ask",
    ["form", "link"].map((tool) => call(tool, {}, { namespace: "mcp__desk" })),
    name,
  );
  const form = await task.request();
  expect(form.fields.map(({ type }) => type).sort()).toEqual(["boolean", "choice", "integer"]);
  await expect(task.answer(form, "accept", { region: "eu", replicas: 9 })).rejects.toMatchObject({
    message: '"Replicas" must be at most 5.',
  });
  await task.answer(form, "accept", { region: "eu", replicas: 2 });

  const link = await task.request();
  expect(link).toMatchObject({ type: "link", url: "https://example.test/authorise" });
  await task.answer(link, "decline");
  const { outputs } = await task.ended();
  expect(outputs[0].replaceAll("\\", "")).toContain('"replicas":2');
  expect(outputs[1]).toContain("decline");
});

test("a request whose runner died expires, and its answer approves nothing that is asked later", async () => {
  const task = await start("read-only", [appendLine]);
  const old = await task.request();
  process.kill(
    descendantsOf(slipway.program.pid).find(({ command }) => command.includes("dist/runner/main.js")).pid,
    "SIGKILL",
  );
  expect((await task.ended()).turn.status).toBe("interrupted");

  await task.send([appendLine]);
  const fresh = await task.request();
  await expect(task.answer(old, "accept")).rejects.toMatchObject({
    code: "request_closed",
    message: expect.stringContaining("expired"),
  });
  expect((await history(task)).map(({ state }) => state.status)).toEqual(["expired", "pending"]);
  await task.answer(fresh, "accept");
  expect((await task.ended(2)).turn.changes).toMatchObject({ additions: 1 });
});

test("a task that waits for a person holds up no other, and its time limit stands still", async () => {
  const waiting = await start(
    "read-only",
    [appendLine],
    await slipway.publish(new Remote({ "a.txt": "a\n" }), { turnSeconds: 4 }),
  );
  const request = await waiting.request();
  expect((await slipway.runTask(environment, [run("sleep 4.2"), say("Meanwhile.")])).turn.status).toBe("completed");

  await waiting.answer(request, "accept");
  expect((await waiting.ended()).turn.status).toBe("completed");
});
