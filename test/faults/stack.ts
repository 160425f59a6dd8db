import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { loadSecrets } from "../../cli/host/data-directory.ts";
import { Client } from "../../protocol/client.ts";
import { spawnRunner } from "../../runner/process.ts";
import { Remote } from "../support/git.ts";
import { type Install, startInstall } from "../support/install.ts";
import { descendantsOf, type ProcessEntry } from "../support/processes.ts";
import { scratchDirectory } from "../support/scratch.ts";
import { ObedientModel } from "./model.ts";
import { eventually } from "./patience.ts";
import { FaultProxy } from "./proxy.ts";

/** One fewer than the tasks that run at once, so that some wait in line and idle ones are put to sleep. */
export const RUNNER_CAPACITY = 3;
const IDLE_MS = 2000;

/** A runner in a process of its own, which is started again as soon as it dies. */
export class RestartingRunner {
  readonly directory = scratchDirectory();
  /** Every process that it had when it was killed or stopped. */
  readonly offspring: ProcessEntry[] = [];
  /** How it ended, each time that nobody had told it to. */
  readonly crashes: string[] = [];
  readonly #spawn: () => ChildProcess;
  #child: ChildProcess;
  #isStopped = false;

  constructor(url: string, enrolmentToken: string) {
    const places = { dataDirectory: this.directory, hiddenPaths: [], allowPrivate: [], localRepositories: true };
    this.#spawn = () =>
      spawnRunner({ url, enrolmentToken, ...places, capacity: RUNNER_CAPACITY, idleMs: IDLE_MS }).on(
        "exit",
        (status, signal) => {
          if (this.#isStopped) return;
          if (!this.#child.killed) this.crashes.push(signal ?? `status ${status}`);
          this.#child = this.#spawn();
        },
      );
    this.#child = this.#spawn();
  }

  get pid(): number {
    if (this.#child.pid === undefined) throw new Error("The runner did not start.");
    return this.#child.pid;
  }

  /** Kills the runner alone: its sandboxes must follow by themselves. False if it is dying already. */
  kill(signal: NodeJS.Signals = "SIGKILL"): boolean {
    if (this.#child.killed) return false;
    this.offspring.push(...descendantsOf(this.pid));
    return this.#child.kill(signal);
  }

  async stop(): Promise<void> {
    if (this.#isStopped) return;
    this.#isStopped = true;
    this.kill("SIGTERM");
    await once(this.#child, "exit");
  }
}

/** A real install and a real runner, with a proxy on each way to the edge. */
export type Stack = {
  install: Install;
  runner: RestartingRunner;
  model: ObedientModel;
  runnerProxy: FaultProxy;
  clientProxy: FaultProxy;
  environment: string;
};

/** The install's own runner cannot be put behind a proxy. It stays idle, because builds go to the roomiest. */
export async function startStack(started: AsyncDisposableStack): Promise<Stack> {
  const model = started.use(await ObedientModel.start());
  const install = started.use(await startInstall({ args: ["--max-tasks", "1"], env: { OPENAI_BASE_URL: model.url } }));
  const { url, data, team, client } = install;
  const runnerProxy = started.use(await FaultProxy.open(url));
  const clientProxy = started.use(await FaultProxy.open(url));

  const installer = new Client({ url, token: loadSecrets(data, path.join(data, "edge")).INSTALLER_TOKEN });
  const { enrolmentToken } = await installer.call("POST /installation", { body: { ownerName: "Test" } });
  const runner = new RestartingRunner(runnerProxy.url, enrolmentToken);
  started.defer(() => runner.stop());
  await eventually("the runner to connect", async () => {
    const { runners } = await client.call("GET /teams/:team/runners", { team });
    return runners.filter(({ connected }) => connected).length === 2;
  });
  const environment = await install.publish(new Remote({ "README.md": "Faults.\n" }));
  return { install, runner, model, runnerProxy, clientProxy, environment };
}

/** A process's table of mounts; empty once it has ended. */
export function mountsOf(pid: number): string {
  try {
    return fs.readFileSync(`/proc/${pid}/mountinfo`, "utf8");
  } catch {
    return "";
  }
}

/** The task whose directory a process has mounted. A standby has none. */
export const taskOf = (pid: number): string | undefined => mountsOf(pid).match(/\/tasks\/(\w+)\/workspace/)?.[1];
