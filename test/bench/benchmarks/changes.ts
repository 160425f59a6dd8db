import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { run, say } from "../../../runner/scripted/steps.ts";
import { DESKTOP, launchBrowser } from "../../support/browser.ts";
import type { Install } from "../../support/install.ts";
import { DrivenTask } from "../../support/task.ts";
import { runProgram } from "../baselines/program.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { newDevice, open } from "../fixtures/sight.ts";
import { standbyReady } from "../fixtures/standby.ts";
import { assertSucceeded, interleave, medians, series, timed } from "../sampling.ts";
import type { Figure } from "../table.ts";

const EDIT = "for n in {1..10}; do echo more >> src/$n/file-$((n * 100)).ts; done";
const PLAN = { rounds: 11, warmUps: 2 };
/** Until Git trusts the dates of the files that a sample has changed. */
const SETTLE_MS = 1100;

/** Milliseconds from the call to the model's request, and from that to a viewer's hearing of the opening checkpoint. */
type Opening = { request: number; checkpoint: number };

async function followUp(install: Install, task: DrivenTask): Promise<Opening> {
  await sleep(SETTLE_MS);
  const journal = install.followTask(task.id);
  const { head } = await journal.until(() => true);
  const number = head.turn.number + 1;
  const recorded = journal
    .until(({ head: { turn, status } }) => turn.number === number && !["queued", "starting"].includes(status))
    .then(() => performance.now());
  const started = performance.now();
  const { turn, script } = await task.play(say("Done."));
  journal.close();
  assert.equal(turn.status, "completed", turn.problem?.message);
  const [{ at }] = script.requests;
  assert((await recorded) > at, "The model's request waited for the checkpoint.");
  return { request: at - started, checkpoint: (await recorded) - at };
}

/** The checkpoint that opens a turn, beside `git status`. */
export async function* checkpoint(install: Install): AsyncIterable<Figure> {
  const remote = repositoryOf(50_000);
  const checkout = remote.clone();
  const [large, small] = [await install.publish(remote), await install.publish(repositoryOf(500))];
  const task = await DrivenTask.run(install, large, [say("Done.")]);
  const smallTask = await DrivenTask.run(install, small, [say("Done.")]);
  for (const environment of [large, small]) await standbyReady(install, environment);
  const status = (changed: number) =>
    series("`git status`", () =>
      timed(
        () => runProgram("git", ["status", "--short"], checkout),
        (outcome) => {
          assertSucceeded(outcome);
          assert.equal(outcome.stdout.split("\n").length - 1, changed);
        },
      ).then((checkpoint) => ({ request: 0, checkpoint })),
    );
  const against = (clean: boolean) => [series("Slipway", () => followUp(install, task)), status(clean ? 0 : 10)];
  const common = { unit: "ms", target: { atMost: 2 } } as const;

  const [clean, cleanStatus] = against(true);
  const few = series("On 500 files", () => followUp(install, smallTask));
  await interleave(PLAN, clean, cleanStatus, few);
  yield {
    measure: "A checkpoint of 50,000 files, none changed",
    ...common,
    ...medians(clean, cleanStatus, (times) => times.checkpoint),
  };
  yield {
    measure: "A follow-up's first model request, 50,000 files",
    unit: "ms",
    ...medians(clean, few, (times) => times.request),
    target: { atMost: 1.1 },
  };

  // A process that the agent leaves behind changes the files between turns.
  const { turn } = await task.play(run(`${EDIT}; (while sleep 1; do ${EDIT}; done) &>/dev/null & disown`));
  assert.equal(turn.changes?.files, 10);
  execFileSync("bash", ["-c", EDIT], { cwd: checkout });
  const [changed, changedStatus] = against(false);
  const trees = new Set();
  const watched = series("Trees", async () => trees.add((await task.call("GET")).tree));
  await interleave(PLAN, changed, changedStatus, watched);
  assert(trees.size >= PLAN.rounds - 1, "The files did not keep changing.");
  yield {
    measure: "A checkpoint of 50,000 files, 10 changed",
    ...common,
    ...medians(changed, changedStatus, (times) => times.checkpoint),
  };
}

/** From the start of the navigation to the frame that shows the diff's first lines. */
export async function* diffScreen(install: Install): AsyncIterable<Figure> {
  const environment = await install.publish(repositoryOf(1));
  await using browser = await launchBrowser();

  async function opening(name: string, files: number, lines: number) {
    const write = `seq -f 'export const added%g = compute("value");' ${lines} > added-$n.ts`;
    const { id, turn } = await install.runTask(environment, [run(`for n in $(seq -w ${files}); do ${write}; done`)]);
    assert.equal(turn.changes?.additions, files * lines);
    const sight = { path: `/tasks/${id}?panel=changes`, selector: '[data-anchor="new 1"]', text: "added1" };
    return series(name, async () => {
      await using page = await newDevice(browser, install, DESKTOP);
      return await open(page, sight);
    });
  }

  const small = await opening("A diff of 500 lines", 1, 500);
  const large = [await opening("in one file", 1, 50_000), await opening("in 1,000 files", 1000, 50)];
  await standbyReady(install, environment);
  await interleave({ rounds: 7, warmUps: 1 }, small, ...large);
  for (const way of large) {
    const measure = `The first screen of a diff of 50,000 lines, ${way.name}`;
    yield { measure, unit: "ms", ...medians(way, small), target: { atMost: 2 } };
  }
}
