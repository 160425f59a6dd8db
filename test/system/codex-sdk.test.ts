import path from "node:path";
import { Codex, type CodexOptions } from "@openai/codex-sdk";
import { afterAll, expect, test } from "vitest";
import { inCheckout } from "../../cli/checkout.ts";
import { httpError, patch, run, say, think } from "../../runner/scripted/steps.ts";
import { newUserEnvironment, SLIPWAY_BIN } from "../support/command.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { CODEX_BIN, plainCodexEnvironment } from "../support/plain-codex.ts";

const slipway = await startInstall();
afterAll(() => slipway.close());
const remote = new Remote({ "README.md": "Hello\n", "web/index.js": "1\n" });
const environment = await slipway.publish(remote);

const variables = (env: NodeJS.ProcessEnv) => env as Record<string, string>;
const onSlipway = {
  codexPathOverride: SLIPWAY_BIN,
  env: variables({ ...newUserEnvironment(slipway.home), SLIPWAY_ENV: environment }),
};
const onCodex = { codexPathOverride: CODEX_BIN, env: variables(plainCodexEnvironment(slipway.model)) };

const outputSchema = { type: "object", properties: { ok: { type: "boolean" } }, required: ["ok"] };

/** Knows nothing of Slipway. Gives what it saw, and what the model was sent. */
async function script(options: CodexOptions) {
  const checkout = remote.clone();
  const config = { developer_instructions: "Be brief.", shell_environment_policy: { set: { GREETING: "hello" } } };
  const codex = new Codex({ ...options, config });
  const threadOptions = {
    workingDirectory: path.join(checkout, "web"),
    additionalDirectories: [checkout],
    sandboxMode: "danger-full-access",
    approvalPolicy: "never",
    modelReasoningEffort: "low",
    networkAccessEnabled: false,
    webSearchEnabled: false,
    skipGitRepoCheck: true,
    threadSource: "script",
  } as const;
  const thread = codex.startThread(threadOptions);
  const first = slipway.model.script([
    think("Look first."),
    run("echo $GREETING; ls"),
    patch("*** Add File: a.txt\n+a"),
    say("Done."),
  ]);
  const events = await Array.fromAsync((await thread.runStreamed(first.prompt)).events);

  const second = slipway.model.script([run("cat a.txt"), say('{"ok":true}')]);
  const image = { type: "local_image", path: inCheckout("docs/screenshot.png") } as const;
  const resumed = codex.resumeThread(thread.id ?? "", threadOptions);
  const { items, finalResponse } = await resumed.run([{ type: "text", text: second.prompt }, image], { outputSchema });

  const { text, reasoning, input } = second.requests[0]?.body ?? {};
  const history = JSON.stringify(input);
  const heard = [first.prompt, "Be brief.", "data:image/"].map((part) => history.includes(part));
  const seen = JSON.stringify({ events: events.slice(1), items, finalResponse, text, reasoning, heard });
  return JSON.parse(seen.replaceAll(checkout, "/workspace/app").replaceAll(/\/(usr\/)?bin\/\w*sh/g, "sh"));
}

test("a script for the SDK sees the same on Slipway as on Codex, and so does its model", async () => {
  const ours = await script(onSlipway);
  expect(ours).toEqual(await script(onCodex));
  expect(ours).toMatchObject({
    finalResponse: '{"ok":true}',
    heard: [true, true, true],
    text: { format: { schema: outputSchema } },
    reasoning: { effort: "low" },
  });
  expect(JSON.stringify(ours.events)).toContain("hello\\nindex.js");
});

test("a failed turn and a refused option reach the script as errors", async () => {
  const { prompt } = slipway.model.script([httpError(400, { message: "No such tool." })]);
  await expect(new Codex(onSlipway).startThread().run(prompt)).rejects.toThrow("No such tool.");
  const elsewhere = new Codex({ ...onSlipway, baseUrl: "http://127.0.0.1:1" });
  await expect(elsewhere.startThread().run("Hello")).rejects.toThrow("openai_base_url");
});

test("a script that asks for web search is told where the network policy keeps it off", async () => {
  const { items } = await new Codex(onSlipway).startThread({ webSearchMode: "live" }).run("Hello");
  expect(items[0]).toMatchObject({ type: "error", message: expect.stringContaining("Web search is off") });
});

test("a script that aborts stops the task", async () => {
  const abort = new AbortController();
  const thread = new Codex(onSlipway).startThread();
  const { events } = await thread.runStreamed(slipway.model.script([run("sleep 600")]).prompt, abort);
  const reading = async (): Promise<void> => {
    for await (const { type } of events) if (type === "item.started") abort.abort();
  };
  await expect(reading()).rejects.toThrow("aborted");
  const shown = JSON.parse(await slipway.output("task", "show", thread.id ?? "", "--json"));
  expect(shown).toMatchObject({ status: "idle", outcome: "interrupted" });
});
