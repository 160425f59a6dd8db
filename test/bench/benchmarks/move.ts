import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { run } from "../../../runner/scripted/steps.ts";
import type { Install } from "../../support/install.ts";
import type { RunnerNode } from "../../support/runner.ts";
import { DrivenTask } from "../../support/task.ts";
import { type Move, tarMove } from "../baselines/tar-move.ts";
import { Fleet } from "../fixtures/fleet.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { storedObjects } from "../fixtures/storage.ts";
import { interleave, medians, type Series, series } from "../sampling.ts";
import type { Figure } from "../table.ts";

/** For a standby's refill, or the removal of a deleted task, to stop using the processor. */
const SETTLE_MS = 1200;

const SMALL = "echo changed >> src/0/file-0.ts; rm src/1/file-100.ts; echo new > src/new.ts";
const LARGE = `${SMALL}; mkdir out; head -c 100000000 /dev/urandom | split --bytes 1000000 - out/`;
const IGNORED = `${LARGE}; echo /out > .gitignore`;

const TIMED_STATUS = "TIMEFORMAT=%3R; time git status --porcelain";

const total = ({ save, wake }: Move): number => save + wake;
const kilobytes = ({ bytes }: Move): number => bytes / 1000;

/** Moves tasks to and fro between two runners. */
class Mover {
  readonly #install: Install;
  readonly #fleet: Fleet;
  /** The one that takes work, and the one that is drained. */
  #runners: [RunnerNode, RunnerNode];

  constructor(install: Install, fleet: Fleet, runners: [RunnerNode, RunnerNode]) {
    this.#install = install;
    this.#fleet = fleet;
    this.#runners = runners;
  }

  async move(environment: string, change: string): Promise<Move> {
    const [install, fleet, [from, to]] = [this.#install, this.#fleet, this.#runners];
    this.#runners = [to, from];
    await fleet.setDraining(to, true);
    const task = await DrivenTask.start(install, environment, [run(change)]);
    assert.equal((await task.ended()).turn.status, "completed");
    await fleet.setDraining(to, false);
    await sleep(SETTLE_MS);

    const drained = performance.now();
    await Promise.all([task.until(({ awake }) => !awake), fleet.setDraining(from, true)]);
    const saved = performance.now();
    const { turn, script, outputs } = await install.followUp(task.id, [run(TIMED_STATUS)]);
    const [request] = script.requests;
    assert.equal(turn.status, "completed", turn.problem?.message);
    assert(request && JSON.stringify(request.body).includes(task.script.prompt), "The task moved without its thread.");

    const [, listed = "", seconds] = outputs[0]?.match(/^(.*)\n([\d.]+)$/s) ?? [];
    const firstLease = storedObjects(install, `/tasks/${task.id}/parts/1-`);
    const bytes = firstLease.reduce((sum, part) => sum + part.bytes, 0);
    await task.call("DELETE");
    await sleep(SETTLE_MS);
    return { save: saved - drained, wake: request.at - saved, bytes, status: Number(seconds) * 1000, listed };
  }
}

function* rows(what: string, slipway: Series<Move>, tar: Series<Move>): Iterable<Figure> {
  for (const { listed } of slipway.samples) assert.equal(listed, tar.samples[0]?.listed, "The files did not move.");
  yield { measure: `Save, ${what}`, unit: "ms", ...medians(slipway, tar, ({ save }) => save) };
  yield { measure: `Wake elsewhere, ${what}`, unit: "ms", ...medians(slipway, tar, ({ wake }) => wake) };
  yield { measure: `Moved, ${what}`, unit: "kB", ...medians(slipway, tar, kilobytes) };
  yield { measure: `Then \`git status\`, ${what}`, unit: "ms", ...medians(slipway, tar, ({ status }) => status) };
}

/** From draining a task's runner to the task's next model request, on another runner that has the snapshot. */
export async function* move(install: Install): AsyncIterable<Figure> {
  await using fleet = await Fleet.around(install);
  const mover = new Mover(install, fleet, [await fleet.add("container"), await fleet.add("container")]);
  const [few, many] = [repositoryOf(500), repositoryOf(50_000)];
  const [small, large] = [await install.publish(fleet.serve(few)), await install.publish(fleet.serve(many))];
  // Which gives both runners both snapshots.
  for (const environment of [small, large]) await mover.move(environment, SMALL);

  const tar = "`tar` and zstd of it all";
  const inSmall = series("The same in 500 files", () => mover.move(small, SMALL));
  const inLarge = series("Slipway", () => mover.move(large, SMALL));
  const [allOfSmall, allOfLarge] = [series(tar, tarMove(few, SMALL)), series(tar, tarMove(many, SMALL))];
  await interleave({ rounds: 3, warmUps: 0 }, inSmall, inLarge, allOfSmall, allOfLarge);
  const measure = "Move of a small change in 50,000 files";
  yield { measure, unit: "ms", ...medians(inLarge, inSmall, total), target: { atMost: 1.5 } };
  yield { measure, unit: "kB", ...medians(inLarge, inSmall, kilobytes), target: { atMost: 1.5 } };
  yield* rows("a small change in 500 files", inSmall, allOfSmall);
  yield* rows("a small change in 50,000 files", inLarge, allOfLarge);

  for (const [kind, change] of Object.entries({ ignored: IGNORED, untracked: LARGE })) {
    const slipway = series("Slipway", () => mover.move(small, change));
    const all = series(tar, tarMove(few, change));
    await interleave({ rounds: 3, warmUps: 0 }, slipway, all);
    yield* rows(`100 MB ${kind} in 500 files`, slipway, all);
  }
}
