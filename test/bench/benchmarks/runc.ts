import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Launcher } from "../../../protocol/layers.ts";
import { say } from "../../../runner/scripted/steps.ts";
import type { Install } from "../../support/install.ts";
import { Fleet } from "../fixtures/fleet.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { standbyReady, TEARDOWN_MS } from "../fixtures/standby.ts";
import { interleave, medians, type Series, series } from "../sampling.ts";
import { type Figure, formatNumber } from "../table.ts";
import { type Times, timesSince } from "./start.ts";

const TARGET = { atMost: 1.2 };

async function startsUnder(install: Install, launcher: Launcher, repository: string): Promise<Series<Times>> {
  const environment = await install.publish(repository, { runnerLabels: [launcher] });
  await standbyReady(install, environment);
  return series(`The ${launcher} launcher`, async () => {
    const started = performance.now();
    const { id, turn, script } = await install.runTask(environment, [say("Done.")]);
    const times = timesSince(started, script);
    assert.equal(turn.status, "completed", turn.problem?.message);
    // Or it would fall asleep during a later sample.
    await install.client.call("DELETE /teams/:team/tasks/:task", { team: install.team, task: id });
    await standbyReady(install, environment);
    await sleep(TEARDOWN_MS);
    return times;
  });
}

/** A task's start from standby under the container launcher, beside the same under the embedded one. */
export async function* runc(install: Install): AsyncIterable<Figure> {
  await using fleet = await Fleet.around(install);
  await fleet.add("container");
  await fleet.add("embedded");
  for (const files of [500, 50_000]) {
    const repository = fleet.serve(repositoryOf(files));
    const container = await startsUnder(install, "container", repository);
    const embedded = await startsUnder(install, "embedded", repository);
    await interleave({ rounds: 11, warmUps: 1 }, container, embedded);
    const where = `under runc, ${formatNumber(files)} files`;
    const request = medians(container, embedded, (times) => times.request);
    yield { measure: `First model request ${where}`, unit: "ms", ...request, target: TARGET };
    const end = medians(container, embedded, (times) => times.end);
    yield { measure: `End of the turn ${where}`, unit: "ms", ...end, target: TARGET };
  }
}
