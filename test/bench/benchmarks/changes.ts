import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { run, say } from "../../../runner/scripted/steps.ts";
import { DESKTOP, launchBrowser } from "../../support/browser.ts";
import type { Install } from "../../support/install.ts";
import { DrivenTask } from "../../support/task.ts";
import { CodexExec } from "../baselines/codex-exec.ts";
import { runProgram } from "../baselines/program.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { newDevice, open } from "../fixtures/sight.ts";
import { standbyReady } from "../fixtures/standby.ts";
import { assertSucceeded, interleave, medians, series, timed } from "../sampling.ts";
import type { Figure } from "../table.ts";

const EDIT = "for n in {1..10}; do echo more >> src/$n/file-$((n * 100)).ts; done";
/** Prints milliseconds. */
const TIME_STATUS =
  "start=$(date +%s%N); git --no-optional-locks status --short >/dev/null; echo $((($(date +%s%N) - start) / 1000000))";
const PLAN = { rounds: 9, warmUps: 1 };
const DONE = say("Done.");
/** The runner's look at the remote, two seconds after a turn, is over by then. */
const SETTLE_MS = 3000;

/** From the model's request until a viewer hears of the checkpoint that opens the turn. */
async function timeCheckpoint(install: Install, task: DrivenTask): Promise<number> {
  const journal = install.followTask(task.id);
  const number = (await journal.until(() => true)).head.turn.number + 1;
  const recorded = journal
    .until(({ head: { turn, status } }) => turn.number === number && !["queued", "starting"].includes(status))
    .then(() => performance.now());
  const { turn, script } = await task.play(DONE);
  journal.close();
  assert.equal(turn.status, "completed", turn.problem?.message);
  const elapsed = (await recorded) - script.requests[0].at;
  assert(elapsed > 0, "The model's request waited for the checkpoint.");
  return elapsed;
}

/** The checkpoint that opens a turn, beside `git status`. */
export async function* checkpoint(install: Install): AsyncIterable<Figure> {
  const remote = repositoryOf(50_000);
  const codex = new CodexExec(remote, install.model);
  const environment = await install.publish(remote);
  const task = await DrivenTask.run(install, environment, [run("sleep 1; git status")]);
  assertSucceeded(await codex.run(install.model.script([DONE]).prompt));
  await standbyReady(install, environment);

  const toRequest = (name: string, follow: (prompt: string) => Promise<unknown>) =>
    series(name, async () => {
      const [script, started] = [install.model.script([DONE]), performance.now()];
      await follow(script.prompt);
      return script.requests[0].at - started;
    });
  const followUp = toRequest("Slipway", async (prompt) =>
    task.ended((await task.call("POST /messages", { body: { prompt } })).turn),
  );
  const resume = toRequest("`codex exec resume`", (prompt) => codex.resume(prompt).then(assertSucceeded));
  await interleave(PLAN, followUp, resume);
  yield { measure: "Follow-up, 50,000 files", unit: "ms", ...medians(followUp, resume), target: { atMost: 1 } };

  const inTask = series("`git status` in the task", async () => Number((await task.play(run(TIME_STATUS))).outputs[0]));
  const outside = series("`git status` in a plain checkout", () =>
    timed(() => runProgram("git", ["status", "--short"], codex.checkout), assertSucceeded),
  );
  const unchanged = series("none", () => timeCheckpoint(install, task));
  const changed = series("10", async () => {
    // A process that the agent leaves behind changes the files between two turns.
    const { task: before } = await task.play(run(`setsid bash -c 'sleep 1; ${EDIT}' &>/dev/null & sleep 0.1`));
    await sleep(SETTLE_MS);
    const elapsed = await timeCheckpoint(install, task);
    assert.notEqual((await task.call("GET")).tree, before.tree, "No file has changed.");
    await sleep(SETTLE_MS);
    return elapsed;
  });
  await interleave(PLAN, unchanged, changed, inTask, outside);
  for (const way of [unchanged, changed]) {
    const measure = `A checkpoint of 50,000 files, ${way.name} changed`;
    yield { measure, unit: "ms", ...medians(way, inTask), target: { atMost: 2 } };
    yield { measure, unit: "ms", ...medians(way, outside) };
  }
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
