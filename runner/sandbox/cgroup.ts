import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../protocol/errors.ts";
import type { Resources } from "../../protocol/runners.ts";
import type { Enclosure } from "./description.ts";
import { CONTROLLERS, type Controller, findHierarchies, type Hierarchies, type Hierarchy } from "./hierarchies.ts";
import type { Machine } from "./resources.ts";
import { isWithin } from "./toolchains.ts";

export const MIB = 1024 * 1024;
export const CPU_PERIOD_US = 100_000;
const REMOVAL = { attempts: 3000, pauseMs: 10 };

export type Breaches = ReturnType<Enclosure["breaches"]>;

const readIfThere = (file: string): string => (fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "");

/** A cgroup below the runner's own, at the same path in every hierarchy. */
export class Cgroup {
  readonly #hierarchies: Hierarchies;
  readonly #name: string;

  private constructor(hierarchies: Hierarchies, name: string) {
    this.#hierarchies = hierarchies;
    this.#name = name;
  }

  /** The one that holds all the sandboxes of the runner with this data directory. */
  static of(dataDirectory: string, hierarchies = findHierarchies()): Cgroup {
    const digest = createHash("sha256").update(path.resolve(dataDirectory)).digest("hex");
    return new Cgroup(hierarchies, `slipway-${digest.slice(0, 12)}`);
  }

  /** Creates it, without what an earlier run has left in it. */
  static async claim(dataDirectory: string, hierarchies = findHierarchies()): Promise<Cgroup> {
    const cgroup = Cgroup.of(dataDirectory, hierarchies);
    try {
      await cgroup.remove();
      cgroup.#requireControllers();
      cgroup.#delegate(cgroup.#tree("memory").own);
      cgroup.create();
    } catch (error) {
      throw new Error(`The runner cannot set limits in its cgroup: ${messageOf(error)}`);
    }
    return cgroup;
  }

  /** Its name in an OCI bundle. Only under version 1 do runtimes start a relative one from their own cgroup. */
  get ociPath(): string {
    if (this.#hierarchies.version === 1) return this.#name;
    return path.join("/", path.relative(this.#tree("memory").mount, this.#directory("memory")));
  }

  /** What the machine, and the limits on the runner itself, leave for sandboxes. */
  get available(): Machine {
    const least = (controller: Controller, limitOf: (read: (file: string) => string) => number): number => {
      const { mount, own } = this.#tree(controller);
      let found = Number.POSITIVE_INFINITY;
      for (let directory = own; isWithin(directory, mount); directory = path.dirname(directory)) {
        const limit = limitOf((file) => readIfThere(path.join(directory, file)));
        if (limit > 0) found = Math.min(found, limit);
      }
      return found;
    };
    const bytes = least("memory", (read) => Number(read("memory.max") || read("memory.limit_in_bytes")));
    const cpus = least("cpu", (read) => {
      const [quota, period] = (read("cpu.max") || `${read("cpu.cfs_quota_us")} ${read("cpu.cfs_period_us")}`).split(
        " ",
      );
      return Number(quota) / Number(period);
    });
    return { memoryMib: Math.min(bytes, os.totalmem()) / MIB, cpus: Math.min(cpus, os.availableParallelism()) };
  }

  /** As the kernel counts them here, which may or may not take in the cgroups below. */
  get breaches(): Breaches {
    const count = (controller: Controller, file: string, pattern: RegExp): number =>
      Number(pattern.exec(readIfThere(path.join(this.#directory(controller), file)))?.[1] ?? 0);
    const memoryEvents = this.#hierarchies.version === 1 ? "memory.oom_control" : "memory.events";
    return {
      memory: count("memory", memoryEvents, /^oom_kill (\d+)$/m),
      processes: count("pids", "pids.events", /^max (\d+)$/m),
    };
  }

  child(name: string): Cgroup {
    return new Cgroup(this.#hierarchies, path.join(this.#name, name));
  }

  /** For one that holds other cgroups. The runtime creates those that hold processes. */
  create(): void {
    for (const controller of CONTROLLERS) fs.mkdirSync(this.#directory(controller), { recursive: true });
    this.#delegate(this.#directory("memory"));
    // Older kernels would not count a cgroup's memory against its parent's limit.
    if (this.#hierarchies.version === 1) {
      const setting = path.join(this.#directory("memory"), "memory.use_hierarchy");
      if (readIfThere(setting).startsWith("0")) fs.writeFileSync(setting, "1");
    }
  }

  limit({ memoryMib, cpus, processes }: Resources): void {
    const file = (controller: Controller, name: string): string =>
      path.join(this.#directory(controller), `${controller}.${name}`);
    const set = (controller: Controller, name: string, value: string | number): void =>
      fs.writeFileSync(file(controller, name), String(value));
    const quota = Math.floor(cpus * CPU_PERIOD_US);
    set("pids", "max", processes);
    // The files for swap exist only where the kernel accounts for it.
    if (this.#hierarchies.version === 2) {
      set("cpu", "max", `${quota} ${CPU_PERIOD_US}`);
      set("memory", "max", memoryMib * MIB);
      if (fs.existsSync(file("memory", "swap.max"))) set("memory", "swap.max", 0);
      return;
    }
    set("cpu", "cfs_period_us", CPU_PERIOD_US);
    set("cpu", "cfs_quota_us", quota);
    set("memory", "limit_in_bytes", memoryMib * MIB);
    set("memory", "swappiness", 0);
    if (fs.existsSync(file("memory", "memsw.limit_in_bytes"))) set("memory", "memsw.limit_in_bytes", memoryMib * MIB);
  }

  endProcesses(): void {
    for (const pid of readIfThere(path.join(this.#directory("pids"), "cgroup.procs")).match(/^[1-9]\d*$/gm) ?? []) {
      try {
        process.kill(Number(pid), "SIGKILL");
      } catch {
        // It has gone with the first of them.
      }
    }
  }

  /** Removes it and those below it. Throws while any has a process. */
  removeNow(): void {
    for (const { own } of this.#hierarchies.trees) removeTree(path.join(own, this.#name));
  }

  /** Ends what is still in it, and gives that time to go. */
  async remove(): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        return this.removeNow();
      } catch (error) {
        const isBusy = error instanceof Error && "code" in error && error.code === "EBUSY";
        if (!isBusy || attempt === REMOVAL.attempts) throw error;
        this.endProcesses();
        await sleep(REMOVAL.pauseMs);
      }
    }
  }

  #requireControllers(): void {
    for (const controller of CONTROLLERS) {
      const { own } = this.#tree(controller);
      if (this.#hierarchies.version === 1) continue;
      const offered = readIfThere(path.join(own, "cgroup.controllers")).split(/\s/);
      if (!offered.includes(controller)) throw new Error(`${own} has no ${controller} controller.`);
    }
  }

  #delegate(directory: string): void {
    if (this.#hierarchies.version === 1) return;
    fs.writeFileSync(path.join(directory, "cgroup.subtree_control"), CONTROLLERS.map((name) => `+${name}`).join(" "));
  }

  #tree(controller: Controller): Hierarchy {
    const tree = this.#hierarchies.trees.find(({ controllers }) => controllers.includes(controller));
    if (!tree) throw new Error(`no ${controller} controller is mounted under /sys/fs/cgroup.`);
    return tree;
  }

  #directory(controller: Controller): string {
    return path.join(this.#tree(controller).own, this.#name);
  }
}

function removeTree(directory: string): void {
  if (!fs.existsSync(directory)) return;
  for (const entry of fs.readdirSync(directory, { withFileTypes: true })) {
    if (entry.isDirectory()) removeTree(path.join(directory, entry.name));
  }
  fs.rmdirSync(directory);
}
