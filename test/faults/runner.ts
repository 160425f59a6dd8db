import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import type { Enrolment } from "../../protocol/runners.ts";
import { readJsonFile } from "../../runner/json-file.ts";
import type { RunnerOptions } from "../../runner/options.ts";
import { spawnRunner } from "../../runner/process.ts";
import { descendantsOf, type ProcessEntry } from "../support/processes.ts";
import { scratchDirectory } from "../support/scratch.ts";

/** A runner in a process of its own, which is started again as soon as it dies. */
export class RestartingRunner {
  readonly directory = scratchDirectory();
  /** Every process that it had when it was killed or stopped. */
  readonly offspring: ProcessEntry[] = [];
  /** How it ended, each time that nobody had told it to. */
  readonly crashes: string[] = [];
  readonly #options: RunnerOptions;
  #child: ChildProcess;
  #isStopped = false;

  constructor(options: Omit<RunnerOptions, "dataDirectory">) {
    this.#options = { ...options, dataDirectory: this.directory };
    this.#child = this.#spawn();
  }

  get pid(): number {
    if (this.#child.pid === undefined) throw new Error("The runner did not start.");
    return this.#child.pid;
  }

  /** Nothing until it has enrolled. */
  get identity(): Enrolment | undefined {
    return readJsonFile(path.join(this.directory, "identity.json"));
  }

  /** Kills the runner alone: its sandboxes must follow by themselves. False if it is dying already. */
  kill(signal: NodeJS.Signals = "SIGKILL"): boolean {
    if (this.#child.killed) return false;
    this.offspring.push(...descendantsOf(this.pid));
    return this.#child.kill(signal);
  }

  /** Kills it and deletes its disk. The one that starts in its place enrols as another. */
  async replace(): Promise<void> {
    await this.#end("SIGKILL");
    await fs.promises.rm(this.directory, { recursive: true, maxRetries: 10 });
    this.#isStopped = false;
    this.#child = this.#spawn();
  }

  async stop(): Promise<void> {
    if (!this.#isStopped) await this.#end("SIGTERM");
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  async #end(signal: NodeJS.Signals): Promise<void> {
    this.#isStopped = true;
    this.kill(signal);
    await once(this.#child, "exit");
  }

  #spawn(): ChildProcess {
    return spawnRunner(this.#options).on("exit", (status, signal) => {
      if (this.#isStopped) return;
      if (!this.#child.killed) this.crashes.push(signal ?? `status ${status}`);
      this.#child = this.#spawn();
    });
  }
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

export const isAppServer = ({ command }: ProcessEntry): boolean => /^\S*codex app-server$/.test(command);
