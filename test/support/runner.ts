import { setTimeout as sleep } from "node:timers/promises";
import type { Pool, Runner } from "../../protocol/runners.ts";
import { newUserEnvironment, SLIPWAY_BIN } from "./command.ts";
import type { Install } from "./install.ts";
import { descendantsOf, type Outcome, Program, signalIfAlive } from "./processes.ts";
import { scratchDirectory } from "./scratch.ts";

export type RunnerNodeOptions = {
  name?: string;
  /** More flags for `slipway runner start`. */
  args?: string[];
  env?: NodeJS.ProcessEnv;
  /** What runs the command, such as `["ip", "netns", "exec", NAME]`. It has to become the command, not its parent. */
  prefix?: string[];
  /** Where it reaches the edge, if not at the install's own address. */
  url?: string;
  pool?: Pool;
  /** By default each start gets a fresh one, so a runner whose data is deleted enrols anew. */
  token?: string;
};

const POLL_MS = 50;

/** A real `slipway runner start` on a scratch data directory, enrolled with an install. */
export class RunnerNode {
  readonly data: string = scratchDirectory();
  readonly name: string;
  readonly #install: Install;
  #options: RunnerNodeOptions;
  #program: Program | undefined;
  #id: string | undefined;

  constructor(install: Install, options: RunnerNodeOptions = {}) {
    this.#install = install;
    this.#options = options;
    this.name = options.name ?? `runner-${crypto.randomUUID().slice(0, 8)}`;
  }

  /** The process of the latest start, with its output. It leads a process group. */
  get program(): Program {
    if (!this.#program) throw new Error("The runner has not been started.");
    return this.#program;
  }

  /** As of the latest `start`. */
  get id(): string {
    if (!this.#id) throw new Error("The runner has not connected.");
    return this.#id;
  }

  /** What the edge says of the newest runner of this name. */
  async listed(): Promise<Runner | undefined> {
    const { client, team } = this.#install;
    const { runners } = await client.call("GET /teams/:team/runners", { team });
    return runners.filter(({ name }) => name === this.name).sort((a, b) => b.createdAt - a.createdAt)[0];
  }

  /** Starts the command, and waits for nothing. */
  async launch(changes: RunnerNodeOptions = {}): Promise<Program> {
    this.#options = { ...this.#options, ...changes };
    const { args = [], env, prefix = [], url = this.#install.url, token = await this.#newToken() } = this.#options;
    const flags = ["--url", url, "--token", token, "--data", this.data, "--name", this.name, ...args];
    const [command = process.execPath, ...rest] = [...prefix, process.execPath];
    this.#program = new Program(command, [...rest, SLIPWAY_BIN, "runner", "start", ...flags], {
      // The runner ends by itself if the test's process is killed.
      env: { ...newUserEnvironment(), SLIPWAY_LAUNCHER: String(process.pid), ...env },
      detached: true,
    });
    if (process.env.SLIPWAY_TEST_LOG) this.#program.child.stderr.pipe(process.stderr, { end: false });
    return this.#program;
  }

  /** Starts it and waits until it is listed as connected; after `stop` or `kill`, again on the same data directory. */
  async start(changes: RunnerNodeOptions = {}): Promise<void> {
    // Or the socket of its last life would pass for the new one.
    while ((await this.listed())?.connected) await sleep(POLL_MS);
    const program = await this.launch(changes);
    for (; !program.ended; await sleep(POLL_MS)) {
      const runner = await this.listed();
      if (!runner?.connected) continue;
      this.#id = runner.id;
      return;
    }
    throw new Error(`The runner ended without connecting:\n${program.stdout}${program.stderr}`);
  }

  /** Signals it, which drains it, and waits for the end. */
  stop(signal: NodeJS.Signals = "SIGTERM"): Promise<Outcome> {
    if (!this.program.ended) signalIfAlive(this.program.pid, signal);
    return this.program.outcome;
  }

  /** Ends every process at once, as a power cut does. */
  async kill(): Promise<void> {
    if (this.program.ended) return;
    for (const { pid } of [this.program, ...descendantsOf(this.program.pid)]) signalIfAlive(pid, "SIGKILL");
    await this.program.outcome;
  }

  async restart(changes: RunnerNodeOptions = {}): Promise<void> {
    await this.stop();
    await this.start(changes);
  }

  /** For `afterAll`, before the install's own `close`: a runner needs its edge to drain. */
  async close(): Promise<void> {
    if (!this.#program) return;
    const impatience = setTimeout(() => this.kill(), 15_000);
    await this.stop();
    clearTimeout(impatience);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #newToken(): Promise<string> {
    const { client, team } = this.#install;
    const body = { pool: this.#options.pool };
    return (await client.call("POST /teams/:team/enrolment-tokens", { team, body })).token;
  }
}

/** Needs dist/, which the npm scripts bring up to date. */
export async function startRunner(install: Install, options: RunnerNodeOptions = {}): Promise<RunnerNode> {
  const runner = new RunnerNode(install, options);
  try {
    await runner.start();
    return runner;
  } catch (error) {
    await runner.close();
    throw error;
  }
}
