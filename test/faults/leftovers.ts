import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { descendantsOf, isAlive } from "../support/processes.ts";
import { eventually } from "./patience.ts";
import { mountsOf, type Stack, taskOf } from "./stack.ts";

const CLEAN_UP_MS = 45_000;

/** Waits for the tasks to fall asleep, stops the runner, and throws if either leaves a process or a mount behind. */
export async function requireNoLeftovers({ runner }: Stack): Promise<void> {
  const name = `/${path.basename(runner.directory)}/`;
  const mountsIn = (pid: number): string[] =>
    mountsOf(pid)
      .split("\n")
      .filter((line) => line.includes(name));

  const asleep = (): boolean => {
    const processes = descendantsOf(runner.pid);
    assert.deepEqual(
      processes.filter(({ pid }) => taskOf(pid)),
      [],
    );
    assert.equal(
      processes.filter(({ command }) => /^\S*codex app-server$/.test(command)).length,
      1,
      "Only the standby may run.",
    );
    assert.ok(mountsIn(runner.pid).length <= 1, `Only the standby may be mounted:\n${mountsIn(runner.pid).join("\n")}`);
    return true;
  };
  await eventually("idle tasks to give up their processes and mounts", asleep, CLEAN_UP_MS);

  await runner.stop();
  const gone = (): boolean => {
    const everyProcess = fs.readdirSync("/proc").map(Number).filter(Number.isInteger);
    assert.deepEqual(everyProcess.filter((pid) => mountsIn(pid).length > 0).map(commandOf), []);
    // A process id may have been given to another since.
    assert.deepEqual(
      runner.offspring.filter(({ pid, command }) => commandOf(pid) === command),
      [],
    );
    return true;
  };
  await eventually("the runner's processes and mounts to go with it", gone, CLEAN_UP_MS);
}

function commandOf(pid: number): string | undefined {
  return isAlive({ pid }) ? fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim() : undefined;
}
