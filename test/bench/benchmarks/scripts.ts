import assert from "node:assert/strict";
import { run, say } from "../../../runner/scripted/steps.ts";
import { postEvent } from "../../support/events.ts";
import type { Install } from "../../support/install.ts";
import type { Outcome } from "../../support/processes.ts";
import { CodexExec } from "../baselines/codex-exec.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { standbyReady } from "../fixtures/standby.ts";
import { assertSucceeded, interleave, medians, type Plan, series, timed } from "../sampling.ts";
import { budget, type Figure, formatNumber } from "../table.ts";

const BURST = 200;
/** Gitea waits this long for an answer. */
const SENDERS_DEADLINE_MS = 5000;

type Place = { files: number; environment: string; codex: CodexExec };

/** A sample is the mean of `inARow` runs, each of which starts as the one before ends. The command has to print "hello". */
type Job = { name: string; command: string; inARow: number; plan: Plan };

const ALONE = { inARow: 1, plan: { rounds: 11, warmUps: 2 } };
const PRINTING: Job = { name: "one command", command: "echo hello", ...ALONE };
const WRITING: Job = { name: "one command that writes a file", command: "echo hello | tee hello.txt", ...ALONE };
const BACK_TO_BACK: Job = {
  ...PRINTING,
  name: "one command, 8 back to back",
  inARow: 8,
  plan: { rounds: 3, warmUps: 0 },
};

async function timeExec(install: Install, { files, environment, codex }: Place, job: Job): Promise<Figure> {
  async function timeRuns(exec: (prompt: string) => Promise<Outcome>): Promise<number> {
    let elapsed = 0;
    for (let count = 0; count < job.inARow; count++) {
      const script = install.model.script([run(job.command)]);
      elapsed += await timed(() => exec(script.prompt), assertSucceeded);
      assert.deepEqual(script.outputs, ["hello"]);
    }
    await standbyReady(install, environment);
    return elapsed / job.inARow;
  }
  const plain = series("`codex exec`", () => timeRuns((prompt) => codex.run(prompt)));
  const cli = series("CLI", () => timeRuns((prompt) => install.cli("exec", "--env", environment, prompt)));
  await interleave(job.plan, cli, plain);
  const measure = `Task of ${job.name}, ${formatNumber(files)} files, CLI`;
  return { measure, unit: "ms", ...medians(cli, plain), target: { atMost: 1.5 } };
}

/** From the first request to the last answer, while the first runs are under way. */
async function timeBurst(install: Install, environment: string): Promise<Figure> {
  const { client, team } = install;
  const { prompt } = install.model.script([say("Done.")]);
  const body = { name: "Burst", environment, prompt, trigger: { kind: "webhook" } };
  const { id: automation, url, secret: key } = await client.call("POST /teams/:team/automations", { team, body });
  const started = performance.now();
  const answers = await Promise.all(Array.from({ length: BURST }, () => postEvent(url, "x".repeat(10_000), { key })));
  const value = performance.now() - started;
  const query = { limit: 2 * BURST };
  const { runs } = await client.call("GET /teams/:team/automations/:automation/runs", { team, automation, query });
  assert.deepEqual(runs.map(({ id }) => id).sort(), answers.map((answer) => answer.run).sort());
  await client.call("DELETE /teams/:team/automations/:automation", { team, automation });
  return { measure: `The last answer to ${BURST} webhooks at once`, unit: "ms", value, ...budget(SENDERS_DEADLINE_MS) };
}

/** Work that nobody waits for at a screen. */
export async function* scripts(install: Install): AsyncIterable<Figure> {
  const places: Place[] = [];
  for (const files of [500, 50_000]) {
    const remote = repositoryOf(files);
    const environment = await install.publish(remote);
    await standbyReady(install, environment);
    const place = { files, environment, codex: new CodexExec(remote, install.model) };
    places.push(place);
    for (const job of [PRINTING, WRITING]) yield await timeExec(install, place, job);
  }
  // These come after the others, which would otherwise run beside all the tasks that they leave.
  for (const place of places) yield await timeExec(install, place, BACK_TO_BACK);
  for (const { environment } of places.slice(-1)) yield await timeBurst(install, environment);
}
