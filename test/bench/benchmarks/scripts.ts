import assert from "node:assert/strict";
import { run, say } from "../../../runner/scripted/steps.ts";
import { postEvent } from "../../support/events.ts";
import type { Install } from "../../support/install.ts";
import type { Outcome } from "../../support/processes.ts";
import { CodexExec } from "../baselines/codex-exec.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { standbyReady } from "../fixtures/standby.ts";
import { assertSucceeded, interleave, medians, series, timed } from "../sampling.ts";
import { budget, type Figure, formatNumber } from "../table.ts";

const BURST = 200;
/** Gitea waits this long for an answer. */
const SENDERS_DEADLINE_MS = 5000;

type Medians = Pick<Figure, "value" | "baseline">;

/** The command has to print "hello". */
async function timeExec(install: Install, environment: string, codex: CodexExec, command: string): Promise<Medians> {
  async function timeOneCommand(exec: (prompt: string) => Promise<Outcome>): Promise<number> {
    const script = install.model.script([run(command)]);
    const elapsed = await timed(() => exec(script.prompt), assertSucceeded);
    assert.deepEqual(script.outputs, ["hello"]);
    await standbyReady(install, environment);
    return elapsed;
  }
  const plain = series("`codex exec`", () => timeOneCommand((prompt) => codex.run(prompt)));
  const cli = series("CLI", () => timeOneCommand((prompt) => install.cli("exec", "--env", environment, prompt)));
  await interleave({ rounds: 11, warmUps: 2 }, cli, plain);
  return medians(cli, plain);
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
  let environment = "";
  for (const files of [500, 50_000]) {
    const remote = repositoryOf(files);
    environment = await install.publish(remote);
    await standbyReady(install, environment);
    const codex = new CodexExec(remote, install.model);
    const size = `${formatNumber(files)} files, CLI`;
    const printing = await timeExec(install, environment, codex, "echo hello");
    yield { measure: `Task of one command, ${size}`, unit: "ms", ...printing, target: { atMost: 1.5 } };
    const writing = await timeExec(install, environment, codex, "echo hello | tee hello.txt");
    yield { measure: `Task of one command that writes a file, ${size}`, unit: "ms", ...writing };
  }
  yield await timeBurst(install, environment);
}
