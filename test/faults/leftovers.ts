import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { storedObjects } from "../bench/fixtures/storage.ts";
import { descendantsOf, isAlive } from "../support/processes.ts";
import { eventually } from "./patience.ts";
import { isAppServer, mountsOf, type RestartingRunner, taskOf } from "./runner.ts";
import type { Stack } from "./stack.ts";

const CLEAN_UP_MS = 45_000;
/** One for each environment. */
const STANDBYS = 2;

function mountsIn(pid: number, { directory }: RestartingRunner): string[] {
  return mountsOf(pid)
    .split("\n")
    .filter((line) => line.includes(`/${path.basename(directory)}/`));
}

const namesIn = ({ directory }: RestartingRunner, folder: string): string[] =>
  fs.readdirSync(path.join(directory, folder));

function requireAsleep(runner: RestartingRunner): void {
  const processes = descendantsOf(runner.pid);
  assert.deepEqual(
    processes.filter(({ pid }) => taskOf(pid)),
    [],
  );
  assert.ok(processes.filter(isAppServer).length <= STANDBYS, "Only standbys may run.");
  const overlays = [{ pid: runner.pid }, ...processes]
    .filter(({ pid }) => commandOf(pid)?.match(/^\S+ \S+dist\/runner\/main\.js$/))
    .flatMap(({ pid }) => mountsOf(pid).match(/^.*\/(scratch|tasks)\/.* - overlay .*$/gm) ?? []);
  assert.ok(overlays.length <= STANDBYS, `Only standbys may be mounted:\n${overlays.join("\n")}`);
  assert.ok(namesIn(runner, "scratch").length <= STANDBYS, "Only standbys may be in the scratch space.");
  assert.deepEqual(namesIn(runner, "spools"), []);
}

function requireGone(runner: RestartingRunner): void {
  const everyProcess = fs.readdirSync("/proc").map(Number).filter(Number.isInteger);
  assert.deepEqual(everyProcess.filter((pid) => mountsIn(pid, runner).length > 0).map(commandOf), []);
  // A process id may have been given to another since.
  assert.deepEqual(
    runner.offspring.filter(({ pid, command }) => commandOf(pid) === command),
    [],
  );
}

function within(what: string, check: () => void): Promise<boolean> {
  const passes = (): boolean => {
    check();
    return true;
  };
  return eventually(what, passes, CLEAN_UP_MS);
}

/** Waits for the tasks to fall asleep, deletes them and stops the runners. Throws if a step leaves anything behind. */
export async function requireNoLeftovers({ install, runners }: Stack, tasks: string[]): Promise<void> {
  const copies = (): string[] => runners.flatMap((runner) => namesIn(runner, "tasks"));
  await within("idle tasks to give up their processes and mounts", () => runners.forEach(requireAsleep));
  await within("each task to be on one runner at most", () => assert.deepEqual(copies(), [...new Set(copies())]));

  const ofTasks = (): string[] => storedObjects(install, "/tasks/").map(({ key }) => key);
  assert.notEqual(ofTasks().length, 0, "The tasks' saves were not found.");
  const { client, team } = install;
  for (const task of tasks) await client.call("DELETE /teams/:team/tasks/:task", { team, task });
  await within("deleted tasks to leave the runners and R2", () => assert.deepEqual([...copies(), ...ofTasks()], []));

  await Promise.all(runners.map((runner) => runner.stop()));
  await within("the runners' processes and mounts to go with them", () => runners.forEach(requireGone));
}

function commandOf(pid: number): string | undefined {
  return isAlive({ pid }) ? fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim() : undefined;
}
