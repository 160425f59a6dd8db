import { afterAll, expect, test } from "vitest";
import { call, run, type Step, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { mcpServerFiles } from "../support/mcp-server.ts";
import type { Program } from "../support/processes.ts";

const slipway = await startInstall();
afterAll(() => slipway.close());
const environment = await slipway.publish(new Remote(mcpServerFiles));

function exec(steps: Step[], ...flags: string[]): { program: Program; outputs(): string[] } {
  const script = slipway.model.script(steps);
  const program = slipway.launch(["exec", "--env", environment, ...flags, script.prompt]);
  return { program, outputs: () => script.outputs };
}

/** The arguments of the command that `exec` offers for a choice, up to the choice itself. */
async function offered(program: Program, choice: string, after = ""): Promise<string[]> {
  return (await program.printed(new RegExp(`${after}.*?slipway (request answer \\w+ \\w+ ${choice})\\b`, "s"))).split(
    " ",
  );
}

test("exec names the command that approves, the first answer wins, and the history keeps it", async () => {
  const cmd = "echo line >> log.txt";
  const ask = call("exec_command", {
    cmd,
    sandbox_permissions: "require_escalated",
    justification: "To\u001b[2J log.",
  });
  const { program, outputs } = exec([ask, run("cat log.txt")], "--permissions", "read-only", "--json");
  const [accept, decline] = [await offered(program, "accept"), await offered(program, "decline")];
  const task = accept[2] ?? "";
  const views = await Promise.all([slipway.output("request", "list", task), slipway.output("task", "show", task)]);
  for (const view of [program.stderr, ...views]) expect(view).toMatch(/To log\..*echo line >> log\.txt/s);

  await slipway.output(...accept);
  expect(await slipway.cli(...decline)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("already answered"),
  });
  expect((await program.outcome).status).toBe(0);
  expect(outputs().at(-1)).toBe("line");
  const { requests } = JSON.parse(await slipway.output("request", "history", task, "--json"));
  const decision = `${requests[0].state.by.name}: ${requests[0].state.choice.label}`;
  expect(await slipway.output("request", "history", task)).toContain(decision);
  expect(program.stderr).toContain(decision);
});

test("a question is shown with its options, and the plan that follows is printed and accepted", async () => {
  const options = ["SQLite", "Postgres"].map((label) => ({ label, description: `Use ${label}.` }));
  const questions = [{ id: "store", header: "Store", question: "Which store?", options }];
  const steps = [call("request_user_input", { questions }), say("<proposed_plan>\nAdd a table.\n</proposed_plan>")];
  const { program, outputs } = exec(steps, "--plan");
  const accept = await offered(program, "accept");
  expect(program.stderr).toMatch(/Which store\?.*Postgres +Use Postgres\..*accept --value store=VALUE/s);
  await slipway.output(...accept, "--value", "store=SQLite");

  const task = accept[2] ?? "";
  expect(await program.outcome).toMatchObject({ status: 0, stdout: "Add a table.\n" });
  expect(outputs()[0]).toContain("SQLite");
  expect(program.stderr).toContain(`slipway plan accept ${task}`);
  expect((await slipway.cli("plan", "accept", task)).stderr).toContain("Turn 2 completed");
  expect(await slipway.output("settings", "show", task)).toMatch(/Plan mode +off/);
});

test("a form's values get the types of their fields, and a link is shown", async () => {
  const steps = ["form", "link"].map((tool) => call(tool, {}, { namespace: "mcp__desk" }));
  const { program, outputs } = exec(steps, "--permissions", "ask");
  const accept = [...(await offered(program, "accept")), "--value", "region=eu"];
  expect(await slipway.cli(...accept, "--value", "replicas=many")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("must be a number"),
  });
  await slipway.output(...accept, "--value", "replicas=2", "--value", "notify=true");

  await slipway.output(...(await offered(program, "decline", "Open https://example.test/authorise")));
  await program.outcome;
  expect(outputs()[0]?.replaceAll("\\", "")).toMatch(/(?=.*"replicas":2)(?=.*"notify":true)/);
  expect(outputs()[1]).toContain("decline");
});

test("a secret comes from standard input alone, and stays out of the history", async () => {
  const options = ["Skip", "Later"].map((label) => ({ label, description: `${label}.` }));
  const questions = [{ id: "key", header: "Key", question: "Which key?", isSecret: true, options }];
  const { program, outputs } = exec([call("request_user_input", { questions })], "--plan");
  const accept = await offered(program, "accept");
  expect(program.stderr).toContain("accept --secret key");
  expect((await slipway.cli(...accept, "--value", "key=open sesame")).status).toBe(2);
  await slipway.launch([...accept, "--secret", "key"], { input: "open sesame\n" }).outcome;

  await program.outcome;
  expect(outputs()[0]).toContain('"open sesame"');
  expect(await slipway.output("request", "history", accept[2] ?? "", "--json")).not.toContain("sesame");
});

test("questions that come with a message are shown, with the way to reply", async () => {
  const questions = [{ title: "Which colour?", options: ["Red", "Blue"] }];
  const { stderr } = await exec([call("request_user_input_async", { questions })]).program.outcome;
  expect(stderr).toMatch(/Question: Which colour\?\n {2}- Red\n {2}- Blue\nTo reply: slipway task send \w+ --steer/);
});
