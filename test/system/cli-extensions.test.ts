import fs from "node:fs";
import path from "node:path";
import { PassThrough } from "node:stream";
import { afterAll, expect, test } from "vitest";
import { TOOL_NAMESPACE } from "../../protocol/outfit.ts";
import { call, run, type Step, say } from "../../runner/scripted/steps.ts";
import { newUserEnvironment, SLIPWAY_BIN } from "../support/command.ts";
import { serveEverything } from "../support/everything.ts";
import { marketplaceFiles, skillText, zipOf } from "../support/extensions.ts";
import { Remote } from "../support/git.ts";
import { startGitServer } from "../support/git-server.ts";
import { startInstall } from "../support/install.ts";
import { serveProtected } from "../support/oauth-server.ts";
import { Program } from "../support/processes.ts";
import { scratchDirectory, scratchFile, writeFiles } from "../support/scratch.ts";
import { startReceiver } from "../support/webhook-receiver.ts";

const [everything, guarded, git, receiver] = await Promise.all([
  serveEverything(),
  serveProtected(),
  startGitServer(),
  startReceiver(),
]);
const slipway = await startInstall({
  env: receiver.installOptions.env,
  args: [
    ...receiver.installOptions.args,
    ...[everything, guarded, git].flatMap(({ host }) => ["--allow-private", host]),
  ],
});
afterAll(async () => {
  await slipway.close();
  for (const server of [everything, guarded, git, receiver]) server.close();
});

const SLIPWAY = `"${process.execPath}" "${SLIPWAY_BIN}"`;
const HOOK = "echo checked > hooked.txt # \u001b[8mhidden";
const environment = await slipway.publish(
  new Remote({
    ".agents/skills/tidy/SKILL.md": skillText("tidy"),
    ".codex/hooks.json": JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: HOOK }] }] } }),
  }),
  { name: "app" },
);

/** `line` is split at its spaces, and `rest` is not. */
const output = (line: string, ...rest: string[]): Promise<string> => slipway.output(...line.split(" "), ...rest);
const attempt = (line: string, ...rest: string[]) => slipway.cli(...line.split(" "), ...rest);
const refusal = (status: number, text: string) => ({ status, stderr: expect.stringContaining(text) });

async function exec(steps: Step[], ...flags: string[]) {
  const script = slipway.model.script(steps);
  const outcome = await slipway.cli("exec", "--env", environment, ...flags, script.prompt);
  return { ...outcome, task: outcome.stderr.match(/^Task (\w+)/m)?.[1] };
}

test("keys are set by their types, keep the comments, and show their layers and locks", async () => {
  await output("config replace --team", scratchFile("config.toml", '# Ours.\nmodel_verbosity = "high" # Chatty.\n'));
  await output("config set model_verbosity low --team");
  await output("config set sandbox_mode read-only --env app");
  expect(await output("config show")).toBe('# Ours.\nmodel_verbosity = "low" # Chatty.\n');
  expect(await output("config show 1")).toContain('"high"');
  expect(await output("config list --changed --env app")).toMatch(
    /^model_verbosity +choice +"low" +team\nsandbox_mode +choice +"read-only" +"read-only" +environment$/m,
  );
  expect(await output("config get model_provider --env app")).toMatch(/^Locked +It would get round the gateway/m);
  expect(await output("config get features.goals --env app")).toMatch(/^Effective +true\nLayer +codex$/m);
  expect(await attempt("config set features.goals yes --team")).toMatchObject(refusal(2, "true or false"));
  expect(await attempt("config set model_provider mine --team")).toMatchObject(refusal(2, "It is locked."));

  const { task } = await exec([say("Read.")], "--approval-policy", "never");
  expect(JSON.parse(await output(`settings show ${task} --json`)).permissions.sandbox).toBe("read-only");
  await output("config unset sandbox_mode --env app");
  expect(await output("config versions --env app")).toMatch(/^2 .*\n1 /m);
});

test("an edit that is refused, or that somebody else overtakes, keeps its draft", async () => {
  async function edit(command: string, script: string) {
    const VISUAL = `sh ${scratchFile("editor.sh", script)}`;
    const outcome = await slipway.launch([...command.split(" "), "edit", "--team"], { env: { VISUAL } }).outcome;
    return { ...outcome, draft: outcome.stderr.match(/^Your draft is kept in (.*)$/m)?.[1] };
  }
  const broken = await edit("config", 'echo "oops = " >> "$1"');
  expect(broken).toMatchObject(refusal(2, "not TOML at line 3"));
  expect(fs.readFileSync(broken.draft, "utf8")).toMatch(/^# Ours\..*oops = \n$/s);

  const theirs = `echo Theirs. | ${SLIPWAY} config instructions replace - --team`;
  const overtaken = await edit("config instructions", `${theirs}; echo Mine. > "$1"`);
  expect(overtaken).toMatchObject(refusal(1, `slipway config instructions replace ${overtaken.draft} --team`));
  expect(fs.readFileSync(overtaken.draft, "utf8")).toBe("Mine.\n");
  expect(await edit("config instructions", 'echo Mine. >> "$1"')).toMatchObject({ status: 0, draft: undefined });
  expect(await output("config instructions")).toBe("Theirs.\nMine.\n");
});

test("a laptop's set-up is imported after a preview, and its sign-in stays behind", async () => {
  const home = path.join(slipway.home, ".codex");
  writeFiles(slipway.home, {
    ".codex/config.toml":
      'model_provider = "own"\n[mcp_servers.notes]\ncommand = "true"\nenv.API_KEY = "made-up-key-123"\n',
    ".codex/AGENTS.md": "Be brief.",
    ".codex/auth.json": "{}",
    ".codex/sessions/one.jsonl": "{}",
    ".codex/skills/.system/bundled/SKILL.md": skillText("bundled"),
    ".agents/skills/linked/SKILL.md": skillText("linked"),
  });
  const linked = path.join(slipway.home, ".agents/skills/linked");
  fs.symlinkSync(linked, path.join(home, "skills/linked"));
  for (const name of ["auth.json", "sessions", "."]) fs.symlinkSync(path.join(home, name), `${linked}/to-${name}`);
  fs.symlinkSync(scratchFile("notes.md", "Notes."), path.join(linked, "notes.md"));

  const unconfirmed = await attempt("config import --personal");
  expect(unconfirmed).toMatchObject(refusal(2, "Add --yes"));
  expect(unconfirmed.stdout).toMatch(
    /skill +linked\n.*sent nowhere without --host MCP_NOTES_API_KEY=.*model_provider/s,
  );
  expect(unconfirmed.stdout).not.toMatch(/bundled|made-up-key/);
  expect(await output("config instructions --personal")).toBe("");

  const line = `${SLIPWAY} config import --personal --host MCP_NOTES_API_KEY=notes.test`;
  const [input, env] = [new PassThrough(), { ...newUserEnvironment(slipway.home), SHELL: "/bin/sh" }];
  const terminal = new Program("script", ["-qefc", line, "/dev/null"], { env, input });
  await terminal.printed(/sent to notes\.test.*Import this for your private tasks\?/s);
  input.write("y\r");
  expect((await terminal.outcome).status).toBe(0);
  expect(JSON.parse(await output("skill show linked --json")).files).toEqual(["SKILL.md"]);
  expect(await output("secret list --personal")).toMatch(/MCP_NOTES_API_KEY +network secret +notes\.test/);
  await output("mcp delete notes --yes");
});

test("skills come from a folder, a file, an archive and Git, and any is switched by its name", async () => {
  const folder = scratchDirectory({ "SKILL.md": skillText("folded") });
  fs.symlinkSync(scratchFile("outside.txt", "Outside."), path.join(folder, "outside.txt"));
  const remote = new Remote({ "kit/fetched/SKILL.md": skillText("fetched") });
  expect(await attempt("skill add --team", folder)).toMatchObject(refusal(0, "outside.txt"));
  await output("skill add --personal", scratchFile("SKILL.md", skillText("folded", "Mine \u009b31mis red.")));
  await output("skill add --team", scratchFile("skills.zip", zipOf({ "zipped/SKILL.md": skillText("zipped") })));
  await output(`skill add ${git.serve(remote)} --path kit --env app`);
  remote.commit({ "kit/fetched/SKILL.md": skillText("fetched", "Is newer.") });
  await output("skill sync fetched --env app");
  await output("skill off zipped");
  await output("skill off tidy --env app");
  await output("skill root add more --env app");
  expect(await attempt("skill delete folded --yes")).toMatchObject(refusal(2, "folded --team or folded --personal"));

  const listed = await output("skill list --all --env app");
  expect(listed).toMatch(/^folded +team +overridden .*^zipped +team +off .*^folded +personal +on .* Mine is red\.$/ms);
  expect(listed).toMatch(/^fetched +environment +on .* Is newer\.$/m);
  expect(listed).toMatch(/^tidy +repository +off /m);
  expect(await output("skill root list --env app")).toMatch(/^more +environment +on$/m);
});

test("a server's tools and resources are used, and another is authorised", async () => {
  await output(`mcp add everything --team --url ${everything.url}`);
  await output(`mcp add guarded --team --url ${guarded.url}`);
  await output("mcp add broken --team -- false --version");
  expect(await attempt("mcp add broken --team -- true")).toMatchObject(refusal(1, "Add --replace"));
  expect(await output("mcp list")).toMatch(
    /^broken +team +not started +0 +false --version\neverything +team +ready .*\nguarded +team +not authorised /m,
  );
  expect(await output("mcp tools everything get-sum")).toMatch(/^ +a +number +required /m);
  expect(await output("mcp call everything get-sum a=2 b=3")).toContain("is 5");
  expect(await output("mcp call everything echo message=12")).toBe("Echo: 12\n");
  expect(await attempt("mcp call everything echo")).toMatchObject(refusal(1, "The tool reports an error."));
  const [uri] = (await output("mcp resources everything")).match(/\S+architecture\.md/);
  expect(await output("mcp read everything", uri)).toContain("Architecture");

  const body = await guarded.consent((await output("mcp login guarded")).trim());
  await slipway.client.call("POST /account/server-authorisations", { body });
  expect(await output("mcp tools guarded")).toContain("get-sum");
  await output("mcp logout guarded");
  expect(await attempt("mcp tools guarded")).toMatchObject(refusal(1, "slipway mcp login guarded"));
  await Promise.all(["everything", "guarded", "broken"].map((name) => output(`mcp off ${name}`)));
});

test("a plugin is found, installed, named in a message and uninstalled", async () => {
  await output("plugin marketplace add --team", scratchDirectory(marketplaceFiles({ serverUrl: everything.url })));
  expect(await output("plugin search greets")).toMatch(/DESCRIPTION\ngreeter@shop +Work +Greets people\.\n$/);
  await output("plugin install greeter --team");
  expect(await output("plugin show greeter")).toMatch(
    /Installed +team\nSkill +greet: .*\nServer +waver\nApp +calendar/,
  );

  const { task } = await exec([say("Hello.")], "--plugin", "greeter");
  expect(await output(`diagnostics events ${task}`)).toContain('{"kind":"plugin","name":"greeter@shop"}');
  expect(await output(`mcp list ${task}`)).toMatch(/^waver +plugin +ready +1$/m);
  await output("plugin uninstall greeter --yes");
  expect(await exec([], "--plugin", "greeter")).toMatchObject(refusal(1, 'no plugin "greeter"'));
});

test("a schema's fault names its line, and a call that was cut off is settled", async () => {
  const adding = (schema: string) =>
    attempt("tool add bad --team --description Bad. --command cat --schema", scratchFile("schema.json", schema));
  expect(await adding('{\n"type": "object",\n}')).toMatchObject(refusal(2, "not JSON at line 3"));
  expect(await adding('{"type": "object", "properties": {\n"a": {"type": "text"}}}')).toMatchObject(
    refusal(2, "line 2, in properties.a.type"),
  );

  const endpoint = receiver.newEndpoint();
  endpoint.answer = (response) => response.writeHead(500).end();
  await output("tool add --example --team");
  const secret = await output(`tool add remote --example --team --url ${endpoint.url}`);
  expect(secret).toMatch(/^whsec_\S+\n$/);
  expect(await output("tool rotate remote")).not.toBe(secret);
  const calling = (tool: string, message: string): Step => call(tool, { message }, { namespace: TOOL_NAMESPACE });
  const steps = [calling("echo", "hi"), calling("remote", "one"), calling("remote", "two"), say("Called.")];
  const { task, stderr } = await exec(steps);
  expect(stderr).toContain("Calling echo");

  const [first, second] = endpoint.ids;
  expect(await output("tool calls --unknown")).toMatch(
    new RegExp(`^${task} +${first} .* remote +outcome unknown`, "m"),
  );
  expect(await output(`tool settle ${task} ${first} failed`)).toBe("The call of remote failed.\n");
  endpoint.answer = (response) => response.end(JSON.stringify({ status: "succeeded", output: "Sent." }));
  expect(await output(`tool ask ${task} ${second}`)).toBe("The call of remote succeeded. Sent.\n");
});

test("a repository's hook is shown in full before it is trusted, and runs are told outside the JSON Lines", async () => {
  await output("hook add --example --team");
  expect(await output("hook list --env app")).toMatch(/^fix-once +team +on +Stop .*\n.*:0:0 +repository +untrusted /m);
  const unconfirmed = await attempt("hook trust stop:0:0 --env app");
  expect(unconfirmed).toMatchObject(refusal(2, JSON.stringify(HOOK)));
  const [, hash] = unconfirmed.stderr.match(/^Hash +(\S+)$/m);
  expect(await attempt("hook trust stop:0:0 --env app --yes --hash other")).toMatchObject(refusal(1, "another hash"));
  await output(`hook trust stop:0:0 --env app --yes --hash ${hash}`);

  const told = await exec([run("echo 'trailing ' >> .agents/skills/tidy/SKILL.md"), say("Done.")]);
  expect(told.stderr).toMatch(/^Done\.\nStop hook fix-once blocked: Fix these before you stop/m);
  expect([told.stderr.match(/^Done\.$/gm), told.stdout]).toEqual([["Done."], "Done.\n"]);
  expect(await output(`hook runs ${told.task}`)).toMatch(/Stop +\S+hooks\.json +completed/);
  const lines = (await output(`task watch ${told.task} --json`)).trim().split("\n");
  const types = new Set(lines.flatMap((line) => JSON.parse(line).item?.type ?? []));
  expect(types).toEqual(new Set(["command_execution", "agent_message"]));
  await output("hook untrust stop:0:0 --env app");
  expect(await output(`hook list ${told.task}`)).toMatch(/repository +untrusted/);
});

test("diagnostics say what is lacking, and give a bundle", async () => {
  expect(await output("diagnostics --env app")).toMatch(/^Runner +yes$.*^Web search +no\. .* ready /ms);
  const directory = scratchDirectory();
  await output("diagnostics bundle -o", directory);
  expect(fs.readFileSync(path.join(directory, "slipway-support.zip"), "latin1")).toMatch(/^PK/);
});
