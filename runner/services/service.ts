import { setTimeout as sleep } from "node:timers/promises";
import type { FullSpec } from "../../protocol/environment-defaults.ts";
import { messageOf } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { ServiceState } from "../../protocol/services.ts";
import { guest, type Sandbox } from "../sandbox/description.ts";
import type { Workspace } from "../snapshots/workspace.ts";

const POLL_MS = 25;
const WRITE_MS = 200;
const GRACE_MS = 5000;
/** The runner reads all that a service prints, and one that floods must not take its processor. */
const CHARACTERS_PER_MS = 1000;

export type Declared = FullSpec["services"][number];

export const logPathOf = ({ name }: Declared): string => `${guest.given}/service-${name}.log`;

/** One of an environment's services in one workspace. It has a sandbox of its own, on the task's files and loopback. */
export class Service {
  log = "";
  readonly #workspace: Workspace;
  readonly #declared: Declared;
  #status: ServiceState["status"] = "stopped";
  #exitCode: number | null = null;
  #run: { sandbox: Promise<Sandbox>; started: Promise<void>; ended: Promise<void> } | undefined;
  #writeTimer: NodeJS.Timeout | undefined;

  constructor(workspace: Workspace, declared: Declared) {
    this.#workspace = workspace;
    this.#declared = declared;
  }

  get state(): ServiceState {
    const { name, command, port = null } = this.#declared;
    return { name, command, port, status: this.#status, exitCode: this.#exitCode };
  }

  /** Starts it unless it runs. Resolves when its port is open, it has ended, or the time for that is up. */
  start(): Promise<void> {
    if (this.#run) return this.#run.started;
    const { network, world, repository } = this.#workspace;
    const command = ["/bin/bash", "--norc", `${guest.scripts}/service.sh`, repository, this.#declared.command];
    const sandbox = network.launch({ ...world, command });
    [this.#status, this.#exitCode] = ["starting", null];
    const ended = sandbox
      .then((launched) => this.#follow(launched))
      .catch((error) => this.#print(`${messageOf(error)}\n`))
      .then((exitCode) => {
        if (this.#status !== "stopped") [this.#status, this.#exitCode] = ["exited", exitCode ?? null];
        this.#run = undefined;
        this.#writeLog();
      });
    this.#run = { sandbox, started: this.#awaitPort(), ended };
    return this.#run.started;
  }

  /** It is asked to end first, so that a database can write what it has. */
  async stop(): Promise<void> {
    const run = this.#run;
    if (!run) return;
    this.#status = "stopped";
    const sandbox = await run.sandbox.catch(() => undefined);
    sandbox?.stdin.end();
    const timer = setTimeout(() => sandbox?.kill(), GRACE_MS);
    await run.ended;
    clearTimeout(timer);
  }

  async #follow(sandbox: Sandbox): Promise<number> {
    for (const stream of [sandbox.stdout, sandbox.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        this.#print(text);
        if (text.length < CHARACTERS_PER_MS) return;
        stream.pause();
        setTimeout(() => stream.resume(), text.length / CHARACTERS_PER_MS);
      });
    }
    await sandbox.ready.then(() => sandbox.stdin.write("\n"), sandbox.kill);
    return sandbox.exited;
  }

  async #awaitPort(): Promise<void> {
    const { port } = this.#declared;
    const deadline = performance.now() + limits.serviceStartMs;
    const isOpen = async (): Promise<boolean> => !port || (await this.#workspace.network.ports()).includes(port);
    while (this.#status === "starting" && !(await isOpen()) && performance.now() < deadline) await sleep(POLL_MS);
    if (this.#status === "starting") this.#status = "running";
  }

  #print(text: string): undefined {
    this.log = (this.log + text).slice(-limits.serviceLogCharacters);
    this.#writeTimer ??= setTimeout(() => this.#writeLog(), WRITE_MS);
  }

  /** For the agent to read. A full disk must not end the runner for it. */
  #writeLog(): void {
    clearTimeout(this.#writeTimer);
    this.#writeTimer = undefined;
    void Promise.try(() => this.#workspace.give(`service-${this.#declared.name}.log`, this.log)).catch(() => {});
  }
}
