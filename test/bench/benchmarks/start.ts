import assert from "node:assert/strict";
import type { Script } from "../../../runner/scripted/server.ts";
import { say } from "../../../runner/scripted/steps.ts";
import { git } from "../../support/git.ts";
import type { Install } from "../../support/install.ts";
import { CodexExec, type Launcher } from "../baselines/codex-exec.ts";
import { moveTip, repositoryOf, tipOf } from "../fixtures/repository.ts";
import { standbyReady } from "../fixtures/standby.ts";
import { assertSucceeded, interleave, medians, series } from "../sampling.ts";
import { type Figure, formatNumber } from "../table.ts";

const STEPS = [say("Done.")];

/** Milliseconds from the call. */
export type Times = { request: number; end: number };

export function timesSince(started: number, { requests: [first] }: Script): Times {
  assert(first, "The model got no request.");
  return { request: first.at - started, end: performance.now() - started };
}

async function* startOn(install: Install, files: number): AsyncIterable<Figure> {
  const remote = repositoryOf(files);
  const codex = new CodexExec(remote, install.model);
  const environment = await install.publish(remote);
  await standbyReady(install, environment);

  async function runTask(): Promise<Times> {
    const started = performance.now();
    const { task, turn, script } = await install.runTask(environment, STEPS);
    const times = timesSince(started, script);
    assert.equal(turn.status, "completed", turn.problem?.message);
    assert.equal(task.base?.commit, tipOf(remote), "The task did not start at the tip.");
    await standbyReady(install, environment);
    return times;
  }

  async function runCodex(launcher: Launcher, started = performance.now()): Promise<Times> {
    const script = install.model.script(STEPS);
    assertSucceeded(await codex.run(script.prompt, launcher));
    return timesSince(started, script);
  }

  const size = `${formatNumber(files)} files`;
  const request = (times: Times): number => times.request;
  const slipway = series("Slipway", runTask);
  const npm = series("`codex exec`", () => runCodex("npm"));
  const binary = series("`codex exec`, bare binary", () => runCodex("binary"));
  await interleave({ rounds: 9, warmUps: 1 }, slipway, npm, binary);
  const first = `First model request, ${size}`;
  yield { measure: first, unit: "ms", ...medians(slipway, npm, request), target: { atMost: 1 } };
  yield { measure: first, unit: "ms", ...medians(slipway, binary, request) };
  yield { measure: `End of the turn, ${size}`, unit: "ms", ...medians(slipway, npm, (times) => times.end) };

  const moved = series("Slipway", () => {
    moveTip(remote);
    return runTask();
  });
  const pulled = series("`git pull`, `codex exec`", () => {
    moveTip(remote);
    const started = performance.now();
    git(codex.checkout, "pull", "--ff-only");
    return runCodex("npm", started);
  });
  await interleave({ rounds: 3, warmUps: 0 }, moved, pulled);
  yield { measure: `${first}, moved tip`, unit: "ms", ...medians(moved, pulled, request) };
}

/** From the API call that starts a task to the model's first request, with the standby ready. */
export async function* start(install: Install): AsyncIterable<Figure> {
  for (const files of [500, 50_000]) yield* startOn(install, files);
}
