import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Script } from "../../../runner/scripted/server.ts";
import { say } from "../../../runner/scripted/steps.ts";
import type { Install } from "../../support/install.ts";
import { DrivenTask } from "../../support/task.ts";
import { CodexExec } from "../baselines/codex-exec.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { standbyReady, TEARDOWN_MS } from "../fixtures/standby.ts";
import { assertSucceeded, interleave, medians, series } from "../sampling.ts";
import type { Figure } from "../table.ts";

const STEPS = [say("Done.")];

function timeToRequest(started: number, { requests: [first] }: Script, earlier: Script): number {
  assert(first && JSON.stringify(first.body).includes(earlier.prompt), "The follow-up did not carry its thread.");
  return first.at - started;
}

/** From the API call that sends a follow-up to the model's request. */
export async function* followUp(install: Install): AsyncIterable<Figure> {
  const remote = repositoryOf(500);
  const environment = await install.publish(remote);
  const codex = new CodexExec(remote, install.model);
  const opening = install.model.script(STEPS);
  assertSucceeded(await codex.run(opening.prompt));

  async function resume(): Promise<number> {
    const script = install.model.script(STEPS);
    const started = performance.now();
    assertSucceeded(await codex.resume(script.prompt));
    return timeToRequest(started, script, opening);
  }

  async function compare(state: string, awake: boolean, atMost: number): Promise<Figure> {
    const task = await DrivenTask.start(install, environment, STEPS);
    await task.ended();
    await standbyReady(install, environment);
    const slipway = series("Slipway", async () => {
      await task.until((head) => head.awake === awake);
      await sleep(TEARDOWN_MS);
      const started = performance.now();
      const { turn, script } = await install.followUp(task.id, STEPS);
      assert.equal(turn.status, "completed", turn.problem?.message);
      return timeToRequest(started, script, task.script);
    });
    const baseline = series("`codex exec resume`", resume);
    await interleave({ rounds: 9, warmUps: 1 }, slipway, baseline);
    return { measure: `Follow-up, ${state} task`, unit: "ms", ...medians(slipway, baseline), target: { atMost } };
  }

  yield await compare("awake", true, 0.5);
  await install.restart({ args: ["--sleep-after", "1"] });
  yield await compare("sleeping", false, 2.5);
}
