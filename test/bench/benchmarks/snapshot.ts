import assert from "node:assert/strict";
import fs from "node:fs";
import { run } from "../../../runner/scripted/steps.ts";
import type { Install } from "../../support/install.ts";
import { descendantsOf } from "../../support/processes.ts";
import type { RunnerNode } from "../../support/runner.ts";
import { Fleet } from "../fixtures/fleet.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { budget, type Figure } from "../table.ts";

const BYTES = 2_000_000_000;
const BUDGET_MB = 200;

function megabytes(pid: number, field: "VmRSS" | "VmHWM"): number {
  const [, kibibytes] = fs.readFileSync(`/proc/${pid}/status`, "utf8").match(`${field}:\\s+(\\d+)`) ?? [];
  return (Number(kibibytes) * 1024) / 1e6;
}

/** Gives what says by how much the processes' peaks, added up, have risen above what they hold now. */
function watchMemory(pids: number[]): () => number {
  const sum = (field: "VmRSS" | "VmHWM"): number => pids.reduce((total, pid) => total + megabytes(pid, field), 0);
  // The kernel's word for forgetting the peak.
  for (const pid of pids) fs.writeFileSync(`/proc/${pid}/clear_refs`, "5");
  const before = sum("VmRSS");
  return () => sum("VmHWM") - before;
}

function processesBelow(ancestor: number, pattern: RegExp): number[] {
  const found = descendantsOf(ancestor).filter(({ command }) => pattern.test(command));
  assert(found.length > 0, `No process matches ${pattern}.`);
  return found.map(({ pid }) => pid);
}

function watchBoth({ program }: Install, runner: RunnerNode): (direction: string) => Figure[] {
  const watches = {
    runner: watchMemory(processesBelow(runner.program.pid, /^\S+ \S+dist\/runner\/main\.js$/)),
    edge: watchMemory([program.pid, ...processesBelow(program.pid, /^\S*workerd serve/)]),
  };
  return (direction) =>
    Object.entries(watches).map(([side, added]) => ({
      measure: `Added to the ${side}'s memory by a 2 GB snapshot ${direction}`,
      unit: "MB",
      value: added(),
      ...budget(BUDGET_MB),
    }));
}

/** What storing and fetching a snapshot that cannot be compressed adds to the peak of resident memory. */
export async function* snapshot(install: Install): AsyncIterable<Figure> {
  await using fleet = await Fleet.around(install);
  const [builder, fetcher] = [await fleet.add("embedded"), await fleet.add("embedded")];
  const repository = fleet.serve(repositoryOf(500));

  async function sendAround(bytes: number): Promise<Figure[]> {
    await Promise.all([fleet.setDraining(builder, false), fleet.setDraining(fetcher, true)]);
    const up = watchBoth(install, builder);
    const setup = `head -c ${bytes} /dev/urandom | tee ~/random | cksum > ~/sum`;
    const environment = await install.publish(repository, { setup });
    const figures = up("going up");
    const { published } = await install.environment(environment);
    assert((published?.snapshot?.bytes ?? 0) > bytes, "The snapshot is smaller than its random bytes.");

    await Promise.all([fleet.setDraining(builder, true), fleet.setDraining(fetcher, false)]);
    const down = watchBoth(install, fetcher);
    const { turn, outputs } = await install.runTask(environment, [run("cksum < ~/random | cmp - ~/sum && cat ~/sum")]);
    assert.match(outputs[0] ?? turn.problem?.message ?? "", new RegExp(`^\\d+ ${bytes}$`));
    return [...figures, ...down("coming down")];
  }

  // Code that is loaded on first use is not the snapshot's doing.
  await sendAround(1000);
  yield* await sendAround(BYTES);
}
