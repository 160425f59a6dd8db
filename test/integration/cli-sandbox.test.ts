import { execFileSync } from "node:child_process";
import { hash, randomBytes } from "node:crypto";
import fs from "node:fs";
import { PassThrough } from "node:stream";
import { afterAll, afterEach, expect, test } from "vitest";
import { say } from "../../runner/scripted/steps.ts";
import { FaultProxy } from "../faults/proxy.ts";
import { newUserEnvironment, SLIPWAY_BIN } from "../support/command.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { Program } from "../support/processes.ts";
import { scratchDirectory, scratchFile } from "../support/scratch.ts";

const slipway = await startInstall();
afterAll(() => slipway.close());
const environment = await slipway.publish(new Remote({ "README.md": "Hello\n", "src/leap-year.ts": "export {};\n" }));
const { id } = await slipway.runTask(environment, [say("Ready.")]);

const terminals = async () => JSON.parse(await slipway.output("terminal", "list", id, "--json")).terminals;
const put = (input: string, ...args: string[]) => slipway.launch(["file", "put", id, "-", ...args], { input }).outcome;

const started: Program[] = [];
afterEach(() => {
  for (const { child } of started.splice(0)) child.kill();
});

/** Runs a shell line on a real PTY of 100 by 30 cells. In it, `slipway` is the CLI. */
function atKeyboard(line: string): { screen: Program; type(keys: string): void } {
  const input = new PassThrough();
  const prelude = `slipway() { "${process.execPath}" "${SLIPWAY_BIN}" "$@"; }; stty cols 100 rows 30`;
  const env = { ...newUserEnvironment(slipway.home), SHELL: "/bin/sh" };
  const screen = new Program("script", ["-qefc", `${prelude}; ${line}`, "/dev/null"], { env, input });
  started.push(screen);
  return { screen, type: (keys) => input.write(keys) };
}

test("bytes come back exactly, under a name with spaces in any script", async () => {
  const bytes = Buffer.concat([Buffer.from("\uFEFFa\r\n\0"), randomBytes(1_500_000)]);
  await slipway.output("file", "mkdir", id, "文档/a b");
  await slipway.output("file", "put", id, scratchFile("数据 #1.json", bytes), "文档/a b/");
  const cat = slipway.launch(["file", "cat", id, "文档/a b/数据 #1.json"]);
  await cat.outcome;
  expect(cat.stdoutBytes.equals(bytes)).toBe(true);

  const here = scratchDirectory();
  const saved = JSON.parse(await slipway.output("file", "get", id, "文档/a b/数据 #1.json", here, "--json"));
  expect(saved).toEqual({ file: `${here}/数据 #1.json`, version: hash("sha256", bytes) });
  expect(fs.readFileSync(saved.file).equals(bytes)).toBe(true);
  expect((await slipway.cli("file", "get", id, "missing", saved.file)).status).toBe(1);
  expect(fs.statSync(saved.file).size).toBe(bytes.length);
});

test("put replaces a file only at the version that is named, or by force", async () => {
  const version = hash("sha256", "Hello\n");
  expect(await put("New", "README.md")).toMatchObject({ status: 1, stderr: expect.stringContaining("--force") });
  expect((await put("Mine", "README.md", "--if-version", version)).status).toBe(0);
  expect((await put("Stale", "README.md", "--if-version", version)).status).toBe(1);
  expect(await slipway.output("file", "cat", id, "README.md")).toBe("Mine");
  expect((await put("", "README.md", "--force")).status).toBe(0);
  expect(await slipway.output("file", "cat", id, "README.md")).toBe("");
});

test("files are found, copied, listed safely and deleted once that is confirmed", async () => {
  expect(await slipway.output("file", "find", id, "lpyr")).toBe("src/leap-year.ts\n");
  expect(await slipway.output("file", "find", "--env", environment, "lpyr")).toBe("src/leap-year.ts\n");
  await slipway.output("file", "copy", id, "src", "copy");
  await put("a\u001b[2Jb", "copy/\u001b[2J\n.txt");
  expect(await slipway.output("file", "list", id, "copy")).toBe('"\\u001b[2J\\n.txt"\nleap-year.ts\n');

  expect((await slipway.cli("file", "delete", id, "copy")).status).toBe(2);
  const { screen, type } = atKeyboard(`slipway file cat ${id} 'copy/\u001b[2J\n.txt'; slipway file delete ${id} copy`);
  await screen.printed(/^ab.*Delete copy/s);
  type("y\r");
  expect((await screen.outcome).status).toBe(0);
  expect(await slipway.output("file", "list", id)).not.toContain("copy/");
});

test("a shell gets every key and the window's size, and its exit status is passed on", async () => {
  const { screen, type } = atKeyboard(`tty; stty -g; slipway terminal open ${id}; echo "status $?"; stty -g`);
  await screen.printed(/[$#] /);
  type("stty size; sleep 100\r");
  await screen.printed(/30 100/);
  type("\x03");
  await screen.printed(/\^C.*[$#] /s);
  execFileSync("stty", ["-F", await screen.printed(/\/dev\/pts\/\d+/), "cols", "70", "rows", "20"]);
  type("until [ \"$(stty size)\" = '20 70' ]; do sleep 0.05; done; printf 'one\\nbreak' >&2; exit 7\r");

  const { stdout } = await screen.outcome;
  expect(stdout).toContain("one\r\nbreak");
  const [before, after] = stdout.match(/^[\da-f:]{40,}/gm) ?? [];
  expect(stdout).toContain(`status 7\r\n${before}`);
  expect(after).toBe(before);
  expect(await terminals()).toEqual([]);
});

test("a detached terminal goes on, and is attached to, stopped and closed", async () => {
  const first = atKeyboard(`slipway terminal open ${id} 'echo begun; while read a; do echo "got $a"; done'`);
  await first.screen.printed(/begun/);
  first.type("\x1d");
  expect((await first.screen.outcome).status).toBe(0);
  const terminal = await first.screen.printed(/terminal attach \w+ (\w+)/);

  const second = atKeyboard(`slipway terminal attach ${id}`);
  await second.screen.printed(/begun/);
  second.type("more\r");
  await second.screen.printed(/got more/);
  await slipway.output("terminal", "stop", id, terminal);
  expect(await second.screen.outcome).toMatchObject({ status: 1, stdout: expect.stringContaining("was stopped") });
  expect((await slipway.cli("terminal", "attach", id, terminal)).stdout).toContain("got more");
  await slipway.output("terminal", "close", id, terminal);
  expect(await terminals()).toEqual([]);
});

test("a command gets its directory, variables, permission mode and time limit", async () => {
  const command = 'echo "$PWD $GREETING"; touch new || exit 5';
  const flags = ["-C", "src", "--var", "GREETING=a b", "--sandbox", "read-only"];
  const [refused, slow] = await Promise.all([
    slipway.cli("terminal", "open", id, command, ...flags),
    slipway.cli("terminal", "open", id, "sleep 100", "--time-limit", "1s"),
  ]);
  expect(refused).toMatchObject({ status: 5, stdout: expect.stringContaining("/workspace/app/src a b\r\n") });
  expect(slow).toMatchObject({ status: 1, stderr: expect.stringContaining("time limit") });
});

test("piped input is typed, and its end ends the shell or the command", async () => {
  const shell = slipway.launch(["terminal", "open", id], { input: "echo $((6 * 7)); (exit 3)" });
  const count = slipway.launch(["terminal", "open", id, "wc -c"], { input: "one\ntwo" });
  expect(await shell.outcome).toMatchObject({ status: 3, stdout: expect.stringContaining("42\r\n") });
  expect(await count.outcome).toMatchObject({ status: 0, stdout: expect.stringMatching(/7\r\n$/) });
});

test("a reader that leaves closes the terminal, and a slow one loses nothing", async () => {
  const slow = `slipway terminal open ${id} 'seq 300000' </dev/null | (sleep 1; wc -l)`;
  const { screen } = atKeyboard(`slipway terminal open ${id} yes </dev/null | head -n 1; ${slow}`);
  expect((await screen.outcome).stdout).toMatch(/^y\s+300000\s+$/);
  expect(await terminals()).toEqual([]);
});

test("after a lost connection, what was missed is printed once", async () => {
  using proxy = await FaultProxy.open(slipway.url);
  const config = scratchFile("cli.json", JSON.stringify({ url: proxy.url, token: slipway.token, team: slipway.team }));
  const command = "echo before; until [ -e go ]; do sleep 0.05; done; echo during";
  const program = slipway.launch(["terminal", "open", id, command], { env: { SLIPWAY_CONFIG: config } });
  await program.printed(/before/);
  const [wire] = proxy.wires;
  wire.isHalfOpen = true;
  await put("", "go");
  await expect.poll(terminals).toMatchObject([{ exit: { status: 0 } }]);
  wire.drop();
  expect(await program.outcome).toMatchObject({ status: 0, stdout: "before\r\nduring\r\n" });
});
