import { afterAll, expect, test } from "vitest";
import { call, run, say } from "../../runner/scripted/steps.ts";
import { extensionsOf, firstRequestOf, skillText, zipOf } from "../support/extensions.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { operatorOf } from "../support/people.ts";
import { filesWith } from "../support/stored.ts";
import { DrivenTask } from "../support/task.ts";
import { readZip } from "../support/zip.ts";

const install = await startInstall();
afterAll(() => install.close());

const admin = await operatorOf(install);
const member = await admin.invite("Member");
const environment = await install.publish(
  new Remote({ ".codex/config.toml": 'project_doc_max_bytes = 999\nsandbox_mode = "read-only"\n' }),
);
const [TEAM, HERE, OWN] = [{}, { scope: "environment", environment }, { scope: "personal" }];

async function save(query: object, body: object, person = admin) {
  const { version } = await person.call("GET /teams/:team/configuration", { query });
  return person.call("PUT /teams/:team/configuration", { query, body: { version, ...body } });
}

const start = (options = {}) => DrivenTask.run(install, environment, [say("Done.")], options);

test("the scopes lie over each other and under the repository, and a task keeps what it began with", async () => {
  await save(TEAM, {
    toml: 'model_verbosity = "low"\nproject_doc_max_bytes = 1\nhide_agent_reasoning = true',
    instructions: "Team rule.",
  });
  await save(HERE, { toml: '\uFEFFmodel = "gpt-5.5"\r\nsandbox_mode = "workspace-write"\r\n' });
  await save(OWN, { toml: 'model_verbosity = "high"\n[agents]\nmax_depth = 2', instructions: "My rule." });
  await save(OWN, { instructions: "A colleague's rule." }, member);

  const { values } = await extensionsOf(admin).inspect("configuration", { environment });
  expect(Object.fromEntries(values.map(({ path, value, layer }) => [path.join("."), [value, layer]]))).toMatchObject({
    hide_agent_reasoning: [true, "team"],
    sandbox_mode: ["workspace-write", "environment"],
    model_verbosity: ["high", "personal"],
    "agents.max_depth": [2, "personal"],
    project_doc_max_bytes: [999, "repository"],
    model_provider: ["slipway", "slipway"],
    allow_login_shell: [true, "codex"],
  });

  const [own, shared] = [await start(), await start({ shared: true })];
  expect(own.script.requests[0].body).toMatchObject({ model: "gpt-5.5", text: { verbosity: "high" } });
  expect(firstRequestOf(own)).toContain("Team rule.\\n\\nMy rule.");
  expect(firstRequestOf(own)).not.toContain("colleague's rule");
  expect(shared.script.requests[0].body.text.verbosity).toBe("low");
  expect(firstRequestOf(shared)).not.toContain("My rule.");
  const { settings } = await own.call("GET");
  expect(settings.permissions).toMatchObject({ sandbox: "workspace-write", approvalPolicy: "on-request" });
  expect(await install.about(environment, "GET /defaults")).toEqual(settings);

  await save(OWN, { toml: 'model_verbosity = "medium"' });
  await save(HERE, { toml: "" });
  await install.restart();
  expect((await own.play(say("Again."))).script.requests[0].body.text.verbosity).toBe("high");
  expect((await start({ settings: { model: "gpt-5.5" } })).script.requests[0].body.text.verbosity).toBe("medium");
});

test.each([
  ['# A note\nmodel_verbosity = "low', "not TOML at line 2"],
  ["\n\nmodel_verbosty = 1", "line 3 of the configuration: unknown configuration field `model_verbosty`"],
  ['[agents]\nmax_depth = "deep"', "line 2 of the configuration: invalid type"],
  [
    '[model_providers.own]\nbase_url = "https://model.test"',
    "model_providers cannot be saved. It is locked. It would get round the gateway",
  ],
  ['[hooks.state.x]\ntrusted_hash = "y"', "hooks cannot be saved. It is locked"],
  ['model = "gpt-1"', "model cannot be saved. Codex lists"],
])("%j is refused, and nothing is saved", async (toml, cause) => {
  const before = await admin.call("GET /teams/:team/configuration");
  await expect(save(TEAM, { toml, instructions: "Lost?" })).rejects.toThrow(cause);
  expect(await admin.call("GET /teams/:team/configuration")).toEqual(before);
});

test("of two saves on one version, one wins; and only an admin changes what is shared", async () => {
  const { version } = await admin.call("GET /teams/:team/configuration");
  const results = await Promise.allSettled(
    ["One.", "Two."].map((instructions) =>
      admin.call("PUT /teams/:team/configuration", { body: { version, instructions } }),
    ),
  );
  expect(results.map(({ reason }) => reason?.code).sort()).toEqual(["edit_conflict", undefined]);
  const { versions } = await member.call("GET /teams/:team/configuration/versions");
  expect(versions.map((each) => each.version)).toEqual([2, 1]);
  for (const place of [TEAM, HERE])
    await expect(save(place, { instructions: "Mine." }, member)).rejects.toMatchObject({ code: "forbidden" });
});

test("web search is offered only where the network is public, to both kinds of model", async () => {
  const open = await install.publish(new Remote({ "a.txt": "a\n" }), { taskNetwork: "public" });
  const toolsIn = async (name: string) => {
    const task = await DrivenTask.run(install, name, [say("Done.")], { settings: { model: "gpt-5.5" } });
    return task.script.requests[0].body.tools.map(({ type }) => type);
  };
  expect(await toolsIn(open)).not.toContain("web_search");
  await save(TEAM, { toml: 'web_search = "live"' });
  expect(await toolsIn(open)).toContain("web_search");
  expect(await toolsIn(environment)).not.toContain("web_search");

  const search = call("exec", 'text(await tools.web__run({ search_query: [{ q: "slipways" }] }))');
  expect((await install.runTask(open, [search, say("Found.")])).outputs[0]).toContain("Nothing was found.");
  const byHand = run(`curl -s -o /dev/null -w '%{http_code}' -d '{"model":"m"}' http://127.0.0.1:911/v1/alpha/search`);
  expect((await install.runTask(environment, [byHand, say("Done.")])).outputs).toEqual(["404"]);
});

const [HEADER_KEY, VARIABLE_KEY, SKILL_KEY] = ["header-key-0123", "variable-key-0123", `ghp_${"a12345678".repeat(4)}`];
const LAPTOP = zipOf({
  ".codex/config.toml": `\uFEFFmodel_provider = "own"\r
model_reasoning_summary = "detailed"\r
from_a_later_codex = true
[projects."/home/me/app"]
trust_level = "trusted"
[mcp_servers.docs]
url = "https://docs.test/mcp"
enabled = false
http_headers = { Authorization = "Bearer ${HEADER_KEY}", X-Region = "eu" }
[mcp_servers.local]
command = "local-server"
enabled = false
env = { API_KEY = "${VARIABLE_KEY}", LEVEL = "debug" }
[[hooks.Stop]]
hooks = [{ type = "command", command = "true" }]
`,
  ".codex/AGENTS.md": "Laptop rule.\r\n",
  ".codex/skills/deploy/SKILL.md": skillText("deploy", "Deploys.", `Use ${SKILL_KEY}.`),
  ".codex/skills/broken/SKILL.md": "No front matter.",
  ".codex/skills/.system/own/SKILL.md": skillText("own"),
});

test("a laptop's set-up is previewed, then imported with its keys in the vault", async () => {
  await save(TEAM, { toml: '# Ours.\nmodel_reasoning_summary = "none" # Quiet.\n', instructions: "Team rule." });
  const bring = (query: object) => admin.call("POST /teams/:team/configuration/imports", { query, bytes: LAPTOP });
  const preview = await bring({ preview: "true" });
  expect(preview).toMatchObject({
    keys: [{ key: "model_reasoning_summary", value: '"detailed"', replaces: '"none"' }],
    instructions: "Laptop rule.",
    secrets: [
      { name: "MCP_DOCS_AUTHORIZATION", hosts: ["docs.test"] },
      { name: "MCP_LOCAL_API_KEY", hosts: [] },
      { name: "GITHUB_TOKEN", hosts: ["api.github.com"] },
    ],
  });
  expect(preview.leftOut.map(({ part }) => part)).toEqual([
    ".codex/skills/broken",
    "model_provider",
    "projects",
    "from_a_later_codex",
  ]);
  expect(await extensionsOf(admin).list()).toEqual([]);

  await bring({ hosts: "MCP_LOCAL_API_KEY=api.local.test" });
  expect(await admin.call("GET /teams/:team/configuration")).toMatchObject({
    toml: '# Ours.\nmodel_reasoning_summary = "detailed" # Quiet.\n',
    instructions: "Team rule.\n\nLaptop rule.",
  });
  const { values } = await admin.call("GET /teams/:team/values");
  expect(values.map(({ kind, hosts }) => [kind, ...hosts].join(" "))).toEqual([
    "network api.github.com",
    "network docs.test",
    "network api.local.test",
  ]);
  expect((await extensionsOf(admin).list()).map(({ name }) => name)).toEqual(["Stop-1", "deploy", "docs", "local"]);
  const { outputs } = await install.runTask(environment, [
    run("tail -1 /etc/codex/skills/deploy/SKILL.md"),
    say("Done."),
  ]);
  expect(outputs).toEqual([`Use \${GITHUB_TOKEN}.`]);
  expect(filesWith(install.data, [HEADER_KEY, VARIABLE_KEY, SKILL_KEY])).toEqual([]);
  expect(await bring({ preview: "true" })).toMatchObject({ keys: [], instructions: null });
});

test("diagnostics name versions and lacks, give a task's events, and keep secrets and texts out of the bundle", async () => {
  await admin.call("PUT /teams/:team/values", {
    body: { values: [{ kind: "variable", name: "PLAIN", value: "plain-value" }] },
  });
  const task = await DrivenTask.run(install, environment, [run("echo $PLAIN"), say("An answer.")]);
  const { versions, capabilities, runners } = await member.call("GET /teams/:team/diagnostics", {
    query: { environment },
  });
  expect(runners).toMatchObject([{ status: "ready", profile: { codex: versions.codex } }]);
  expect(capabilities.filter(({ reason }) => reason).map(({ name }) => name)).toEqual([
    "containers",
    "webSearch",
    "connectors",
  ]);

  const events = (await (await task.call("GET /events")).text())
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(events.find(({ body }) => body.item?.type === "commandExecution")).toMatchObject({
    text: "plain-value\n",
    body: { item: { exitCode: 0 } },
  });

  const bundle = Buffer.from(await (await admin.call("GET /teams/:team/diagnostics/bundle")).arrayBuffer());
  expect(JSON.parse(readZip(bundle)["tasks.json"])[0]).toMatchObject({ id: task.id, turns: [{ status: "completed" }] });
  for (const text of ["plain-value", "An answer", task.script.prompt, "Team rule", "docs.test", "detailed", HEADER_KEY])
    expect(bundle.includes(text), text).toBe(false);
});
