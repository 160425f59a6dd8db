import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codexDirectory } from "../../../runner/paths.ts";
import { run } from "../../../runner/scripted/steps.ts";
import type { Install } from "../../support/install.ts";
import { scratchDirectory, scratchFile } from "../../support/scratch.ts";
import { DrivenTask } from "../../support/task.ts";
import { runProgram } from "../baselines/program.ts";
import { LATEST_WORDS, promptOf, replyOf, seedLongTask, seedTasks } from "../fixtures/history.ts";
import { apiKeyboard, cliKeyboard, type Keyboard, localKeyboard, spawnSlipway } from "../fixtures/keyboards.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { standbyReady, TEARDOWN_MS } from "../fixtures/standby.ts";
import { assertSucceeded, compare, type Plan, series, timed } from "../sampling.ts";
import type { Figure } from "../table.ts";

const RIPGREP = path.join(codexDirectory(), "codex-path/rg");
const QUICK: Plan = { rounds: 7, warmUps: 1 };
const LARGE_BYTES = 50_000_000;
const MAKE_LARGE = `head -c ${LARGE_BYTES} /dev/urandom > large.bin && echo large.bin >> .git/info/exclude`;
const WAIT_FOR_KEYS = "echo ready; cat";

/** Gives the milliseconds that it took. */
type Attempt = () => Promise<number>;
type Operation = { measure: string; tool: string; local: Attempt; cli: Attempt; api: Attempt };

function rows({ measure, tool, local, cli, api }: Operation, plan = QUICK): AsyncIterable<Figure> {
  return compare(measure, plan, series(tool, local), series("CLI", cli), series("API", api));
}

/** Times something whose answer, as text, has to hold `expected`. */
function giving(expected: string, work: () => Promise<unknown>): Attempt {
  const textOf = (answer: unknown): string => (typeof answer === "string" ? answer : JSON.stringify(answer));
  return () => timed(work, (answer) => assert(textOf(answer).includes(expected), `No answer holds ${expected}.`));
}

async function printedBy(command: string, args: string[], cwd?: string): Promise<string> {
  const outcome = await runProgram(command, args, cwd);
  assertSucceeded(outcome);
  return outcome.stdout;
}

async function* history(install: Install): AsyncIterable<Figure> {
  const { client, team } = install;
  const tasks = 5000;
  await seedTasks(install, tasks);
  const files = Array.from({ length: tasks }, (_, index) => [`${index}.md`, `${promptOf(index)}\n${replyOf(index)}\n`]);
  const directory = scratchDirectory(Object.fromEntries(files));
  for (const [kind, query] of [
    ["a piece of an identifier", "Leap123Y"],
    ["two Chinese characters", "闰年"],
    ["a word that all have", "February"],
  ]) {
    yield* rows({
      measure: `Search of 5,000 tasks for ${kind}`,
      tool: "`rg`",
      local: giving(query, () => printedBy(RIPGREP, ["-iF", query, "."], directory)),
      cli: giving(query, () => install.output("search", query)),
      api: giving(query, () => client.call("GET /teams/:team/search", { team, query: { query } })),
    });
  }

  const task = await seedLongTask(install);
  const read = async () => (await client.call("GET /teams/:team/tasks/:task/transcript", { team, task })).text();
  const saved = scratchFile("task.md", await read());
  yield* rows({
    measure: "Export of 60,000 events",
    tool: "`cat` of the result",
    local: giving(LATEST_WORDS, () => printedBy("cat", [saved])),
    cli: giving(LATEST_WORDS, () => install.output("task", "export", task)),
    api: giving(LATEST_WORDS, read),
  });
}

function fileOperations(install: Install, task: DrivenTask, checkout: string): Operation[] {
  const file = "src/123/file-12345.ts";
  const text = fs.readFileSync(path.join(checkout, file), "utf8");
  const source = scratchFile("same.ts", text);
  const version = hash("sha256", text);
  const cli = (command: string, ...args: string[]) => install.output("file", command, task.id, ...args);
  const draining = (open: () => Promise<AsyncIterable<Uint8Array>>): Attempt => {
    async function count(): Promise<number> {
      let bytes = 0;
      for await (const chunk of await open()) bytes += chunk.length;
      return bytes;
    }
    return () => timed(count, (bytes) => assert.equal(bytes, LARGE_BYTES));
  };
  return [
    {
      measure: "List a directory of 100 files",
      tool: "`ls`",
      local: giving("file-12345", () => printedBy("ls", ["src/123"], checkout)),
      cli: giving("file-12345", () => cli("list", "src/123")),
      api: giving("file-12345", () => task.call("GET /files", { query: { path: "src/123" } })),
    },
    {
      measure: "Open a file",
      tool: "`cat`",
      local: giving(text, () => printedBy("cat", [file], checkout)),
      cli: giving(text, () => cli("cat", file)),
      api: giving(version, () => task.call("GET /files/text", { query: { path: file } })),
    },
    {
      measure: "Save a file",
      tool: "`cp`",
      local: giving(file, () => printedBy("cp", ["-v", source, file], checkout)),
      cli: giving(version, () => cli("put", source, file, "--if-version", version)),
      api: giving(version, () =>
        task.call("PUT /files/content", { query: { path: file, version }, bytes: Buffer.from(text) }),
      ),
    },
    {
      measure: "Fuzzy search of 50,000 files",
      tool: "`rg --files` into `rg`",
      local: giving(file, () =>
        printedBy("sh", ["-c", '"$0" --files . | "$0" "f.*l.*1.*2.*3.*4.*5"', RIPGREP], checkout),
      ),
      cli: giving(file, () => cli("find", "fl12345")),
      api: giving(file, () => task.call("GET /files/search", { query: { query: "fl12345" } })),
    },
    {
      measure: "Download 50 MB",
      tool: "`cat`",
      local: draining(async () => spawn("cat", ["large.bin"], { cwd: checkout }).stdout),
      cli: draining(async () => spawnSlipway(install, "file", "cat", task.id, "large.bin").stdout),
      api: draining(async () => (await task.call("GET /files/content", { query: { path: "large.bin" } })).body),
    },
  ];
}

function terminalStart(install: Install, task: string): Operation {
  const starting = (open: () => Keyboard | Promise<Keyboard>) => async (): Promise<number> => {
    const started = performance.now();
    await using keyboard = await open();
    await keyboard.printed("ready");
    return performance.now() - started;
  };
  return {
    measure: "Start a terminal",
    tool: "`script`",
    local: starting(() => localKeyboard(WAIT_FOR_KEYS)),
    cli: starting(() => cliKeyboard(install, task, WAIT_FOR_KEYS)),
    api: starting(() => apiKeyboard(install, task, WAIT_FOR_KEYS)),
  };
}

async function* echoes(install: Install, task: string): AsyncIterable<Figure> {
  await using local = localKeyboard(WAIT_FOR_KEYS);
  await using cli = cliKeyboard(install, task, WAIT_FOR_KEYS);
  await using api = await apiKeyboard(install, task, WAIT_FOR_KEYS);
  await Promise.all([local, cli, api].map((keyboard) => keyboard.printed("ready")));
  const echo = (keyboard: Keyboard) => async (): Promise<number> => {
    // As fast as a quick typist, so that no key rides on the one before.
    await sleep(20);
    const started = performance.now();
    keyboard.type("x");
    await keyboard.printed("x");
    return performance.now() - started;
  };
  const ways = { tool: "`script`", local: echo(local), cli: echo(cli), api: echo(api) };
  const plan = { rounds: 41, warmUps: 3 };
  yield* rows({ measure: "Echo of a key", ...ways }, plan);

  const flood = spawnSlipway(install, "terminal", "open", task, "yes");
  try {
    await once(flood.stdout, "data");
    flood.stdout.resume();
    yield* rows({ measure: "Echo of a key beside `yes`", ...ways }, plan);
    assert.equal(flood.exitCode, null, "`yes` ended early.");
  } finally {
    flood.kill();
  }
}

async function* sandbox(install: Install): AsyncIterable<Figure> {
  const remote = repositoryOf(50_000);
  const environment = await install.publish(remote);
  const checkout = remote.clone();
  await printedBy("sh", ["-c", MAKE_LARGE], checkout);
  const task = await DrivenTask.start(install, environment, [run(MAKE_LARGE)]);
  await task.ended();
  await standbyReady(install, environment);
  const operations = [...fileOperations(install, task, checkout), terminalStart(install, task.id)];
  for (const operation of operations) yield* rows({ ...operation, measure: `${operation.measure}, awake` });
  yield* echoes(install, task.id);

  await install.restart({ args: ["--sleep-after", "1"] });
  const asleep = (attempt: Attempt) => async (): Promise<number> => {
    await task.until(({ awake }) => !awake);
    await sleep(TEARDOWN_MS);
    return attempt();
  };
  for (const { measure, tool, local, cli, api } of operations) {
    const operation = { measure: `${measure}, asleep`, tool, local, cli: asleep(cli), api: asleep(api) };
    yield* rows(operation, { rounds: 3, warmUps: 0 });
  }
}

/** Files, terminals, search and export through the CLI and the API, against the plainest local tool. */
export async function* workbench(install: Install): AsyncIterable<Figure> {
  yield* sandbox(install);
  yield* history(install);
}
