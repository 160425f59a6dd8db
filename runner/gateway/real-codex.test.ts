import fs from "node:fs";
import path from "node:path";
import { stringify } from "smol-toml";
import { describe, expect, test, vi } from "vitest";
import { sample } from "../../protocol/sample.ts";
import { type Ran, runProgram, scratchDirectory, vacatedPort } from "../egress/loopback.fixture.ts";
import { codexDirectory } from "../paths.ts";
import { usagePerResponse } from "../scripted/player.ts";
import { sampleFiles } from "../scripted/sample.ts";
import { call, cut, httpError, patch, run, say, think, together } from "../scripted/steps.ts";
import { frames, KEY, openGateway, providerAt, providerServing, startModel } from "./gateway.fixture.ts";
import { gatewayProvider } from "./provider-config.ts";
import { codexDefaultModel } from "./test-connection.ts";

vi.setConfig({ testTimeout: 30_000 });

/** `codex exec` with a home of its own, which contacts nothing but the gateway. */
function codexAt(port: number, cwd = scratchDirectory()): (...args: string[]) => Promise<Ran> {
  const config = {
    model_provider: "slipway",
    model_providers: { slipway: gatewayProvider(port) },
    approval_policy: "never",
    sandbox_mode: "danger-full-access",
    // A login shell may reset PATH, and lose Node.
    allow_login_shell: false,
    check_for_update_on_startup: false,
    web_search: "disabled",
    analytics: { enabled: false },
    feedback: { enabled: false },
    otel: { exporter: "none", trace_exporter: "none", metrics_exporter: "none" },
    features: { plugins: false, apps: false },
  };
  const env = { CODEX_HOME: scratchDirectory({ "config.toml": stringify(config) }) };
  const codex = path.join(codexDirectory(), "bin/codex");
  return (...args) => runProgram(codex, ["exec", "--json", "--skip-git-repo-check", ...args], { cwd, env });
}

test.each([
  [codexDefaultModel, []],
  ["gpt-5.5", ["-m", "gpt-5.5"]],
])("Codex on %s plays a script through the gateway", async (name, flags) => {
  const model = await startModel();
  const script = model.script([
    think("A plan", { deltas: 3 }),
    patch("*** Add File: note.txt\n+hello\n"),
    say("Reading it"),
    together(run("cat note.txt"), run("echo Output:; echo two; exit 3")),
    call("list_agent_models", {}),
    say("Finished 👍", { deltas: 4 }),
  ]);
  const { gateway, port } = await openGateway(providerAt(model.url));

  const { stdout } = await codexAt(port)(...flags, script.prompt);

  expect(stdout).toMatch(
    /"reasoning","text":"A plan".*file_change.*Reading it.*"exit_code":3.*Finished 👍.*turn.completed/s,
  );
  expect(script.outputs.slice(1, 3)).toEqual(["hello", "Output:\ntwo"]);
  expect(script.requests.map(({ body }) => body.model)).toEqual([name, name, name, name]);
  expect(stdout).toContain(`"input_tokens":${4 * usagePerResponse.inputTokens}`);
  const usage = { inputTokens: 4800, cachedInputTokens: 800, outputTokens: 160, reasoningOutputTokens: 40 };
  expect(gateway.shut()).toEqual({ usage, problem: null });
});

test("the sample script repairs the sample, and a follow-up adds a test", async () => {
  const workspace = scratchDirectory(sampleFiles);
  const codex = codexAt((await openGateway({ kind: "scripted" })).port, workspace);

  const first = await codex(sample.prompt);
  expect(first.stdout).toMatch(/"exit_code":1.*file_change.*All 3 tests pass.*I am a script/s);
  const second = await codex("resume", "--last", "Anything");
  expect(second.stdout).toMatch(/All 4 tests pass.*I am a script/s);

  expect(fs.readFileSync(path.join(workspace, "test/split.test.js"), "utf8")).toContain("among 7 people");
  expect((await runProgram("node", ["--test"], { cwd: workspace })).failed).toBe(false);
});

describe("failures", () => {
  test("a wrong key fails the turn without a retry", async () => {
    const { gateway, port, notices } = await openGateway(
      providerAt((await startModel()).url, { apiKey: `${KEY}-wrong` }),
    );
    const { stdout, stderr } = await codexAt(port)("Hello");
    expect(stdout).toMatch(/turn.failed.*rejected the API key/);
    expect(stdout + stderr).not.toContain(KEY);
    expect(stdout).not.toContain("Reconnecting");
    expect(notices).toEqual([]);
    expect(gateway.shut().problem?.code).toBe("model_key_rejected");
  });

  test("a provider that is down fails the turn in under 10 s", async () => {
    const { gateway, port, notices } = await openGateway(providerAt(`http://127.0.0.1:${await vacatedPort()}/v1`));
    const turn = codexAt(port)("Hello");
    await expect
      .poll(() => notices, { timeout: 10_000 })
      .toEqual([expect.stringMatching(/was refused. Trying again.$/)]);
    const firstFailure = performance.now();
    expect((await turn).stdout).toMatch(/turn.failed.*the connection was refused/);
    expect(performance.now() - firstFailure).toBeLessThan(9000);
    expect(gateway.shut().problem?.code).toBe("model_unreachable");
  });

  test("a turn survives a blip, a rate limit and a cut stream", async () => {
    const model = await startModel();
    const script = model.script([
      httpError(503, { times: 2 }),
      httpError(429, { times: 1 }),
      say("Back", { pauseAt: cut({ times: 1 }) }),
    ]);
    const { gateway, port, notices } = await openGateway(providerAt(model.url));
    expect((await codexAt(port)(script.prompt)).stdout).toMatch(/Back.*turn.completed/s);
    expect(notices.join("\n")).toMatch(/^.*HTTP 503.*\n.*limiting the rate.*\n.*broke off.*$/);
    expect(gateway.shut().problem).toBeNull();
  });

  test("Codex does not retry the event that ends a silent stream", async () => {
    const failed = { type: "response.failed", response: { error: { code: "invalid_prompt", message: "Silence." } } };
    const answer = vi.fn((_request, response) =>
      response.end(frames({ type: "response.created", response: {} }, failed)),
    );
    const { stdout } = await codexAt((await openGateway(await providerServing(answer))).port)("Hello");
    expect(stdout).toMatch(/turn.failed.*Silence/);
    expect(answer).toHaveBeenCalledOnce();
  });
});
