import { Option } from "commander";
import type { RunnerOptions } from "../../runner/index.ts";
import { size, wholeNumber } from "../flags.ts";

// What `up` and `runner start` both let the operator say about their runner.

const WEEK_SECONDS = 7 * 24 * 60 * 60;

export type CapacityFlags = { maxTasks?: number; sleepAfter?: number; cache?: number };

export function capacityFlags(): Option[] {
  return [
    new Option("--max-tasks <n>", "how many tasks and builds may be awake at once").argParser(wholeNumber(1)),
    new Option("--sleep-after <seconds>", "how long an idle task keeps its sandbox").argParser(
      wholeNumber(0, WEEK_SECONDS),
    ),
    new Option("--cache <size>", "how much to keep of the snapshots and tasks that the edge has too").argParser(size),
  ];
}

export function capacityOptions(flags: CapacityFlags): Pick<RunnerOptions, "capacity" | "idleMs" | "cacheBytes"> {
  const idleMs = flags.sleepAfter === undefined ? undefined : flags.sleepAfter * 1000;
  return { capacity: flags.maxTasks, idleMs, cacheBytes: flags.cache };
}
