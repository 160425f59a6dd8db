import fs from "node:fs";
import { findHierarchies, type Hierarchies } from "../../runner/sandbox/hierarchies.ts";
import { descendantsOf, type ProcessEntry } from "./processes.ts";

/** Nothing for a process or a device that has gone meanwhile. */
function read(file: string): string {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

const hasMountOf = (pid: number, text: string): boolean => read(`/proc/${pid}/mountinfo`).includes(text);

/** The runner itself, below the command that supervises it and any shells. */
export function runnerProcess(supervisor: number): ProcessEntry {
  const found = descendantsOf(supervisor).find(({ command }) => /^\S*node \S*dist\/runner\/main\.js$/.test(command));
  if (!found) throw new Error("No runner is running.");
  return found;
}

/** Those in the task's sandboxes, and the runner's own, which have the task mounted too. */
export function processesOf(supervisor: number, task: string): ProcessEntry[] {
  return descendantsOf(supervisor).filter(({ pid }) => hasMountOf(pid, task));
}

export function codexOf(supervisor: number, task: string): ProcessEntry {
  const found = processesOf(supervisor, task).find(({ command }) => /^\S*codex app-server$/.test(command));
  if (!found) throw new Error(`Task ${task} has no app-server.`);
  return found;
}

/** The processes, anywhere on the machine, that have a part of the task mounted. */
export function holdersOfMounts(task: string): number[] {
  return fs
    .readdirSync("/proc")
    .map(Number)
    .filter((pid) => Number.isInteger(pid) && hasMountOf(pid, task));
}

export function loopDevicesOf(task: string): string[] {
  return fs.readdirSync("/sys/block").filter((name) => read(`/sys/block/${name}/loop/backing_file`).includes(task));
}

export function cgroupsOf(pid: number): Hierarchies {
  return findHierarchies(read(`/proc/${pid}/cgroup`));
}
