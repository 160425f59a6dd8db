import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Transport } from "../../../protocol/extensions.ts";
import { call, say } from "../../../runner/scripted/steps.ts";
import { EVERYTHING_STDIO, everythingFiles, serveEverything } from "../../support/everything.ts";
import { extensionsOf, firstRequestOf, skillText, zipOf } from "../../support/extensions.ts";
import type { Install } from "../../support/install.ts";
import { operatorOf } from "../../support/people.ts";
import { CodexExec } from "../baselines/codex-exec.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { standbyReady } from "../fixtures/standby.ts";
import { assertSucceeded, interleave, medians, series } from "../sampling.ts";
import type { Figure } from "../table.ts";
import { timesSince } from "./start.ts";

const SKILLS = Array.from({ length: 50 }, (_, index) => `skill-${index}`);
/** The runner replaces a standby half a second after its extensions have changed. */
const REFITS_MS = 1500;

const skillFiles = (folder: string): Record<string, string> =>
  Object.fromEntries(SKILLS.map((name) => [`${folder}/${name}/SKILL.md`, skillText(name)]));

async function* startWith(install: Install, kinds: string, transports: Transport[]): AsyncIterable<Figure> {
  const remote = repositoryOf(500);
  remote.commit(everythingFiles());
  const environment = await install.publish(remote);
  const [admin, place] = [extensionsOf(await operatorOf(install)), { scope: "environment", environment }];
  const servers = transports.map((transport, index) => ({ name: `server${index}`, transport }));
  await admin.upload("skills", zipOf(skillFiles("skills")), place);
  for (const server of servers) await admin.add({ kind: "server", ...server }, place);
  const config = {
    mcp_servers: Object.fromEntries(servers.map(({ name, transport: { type: _, ...rest } }) => [name, rest])),
  };
  const codex = new CodexExec(remote, install.model, { config, files: skillFiles(".codex/skills") });
  await sleep(REFITS_MS);
  await standbyReady(install, environment);

  const steps = [
    ...servers.map(({ name }) => call("echo", { message: name }, { namespace: `mcp__${name}` })),
    say("Done."),
  ];
  async function timed(play: (script) => Promise<unknown>): Promise<number> {
    const [script, started] = [install.model.script(steps), performance.now()];
    await play(script);
    assert(
      SKILLS.every((name) => firstRequestOf({ script }).includes(`- ${name}: `)),
      "A skill was not offered.",
    );
    assert.deepEqual(
      script.outputs.map((output) => output.match(/Echo: (\w+)/)?.[1]),
      servers.map(({ name }) => name),
    );
    return timesSince(started, script).request;
  }
  const slipway = series("Slipway", () =>
    timed(async (script) => {
      const body = { environment, prompt: script.prompt };
      const { id } = await install.client.call("POST /teams/:team/tasks", { team: install.team, body });
      await install.turnEnded({ id, script });
      await standbyReady(install, environment);
    }),
  );
  const plain = series("`codex exec`", () => timed(async ({ prompt }) => assertSucceeded(await codex.run(prompt))));
  await interleave({ rounds: 7, warmUps: 1 }, slipway, plain);
  yield {
    measure: `First model request, 50 skills, ${kinds}`,
    unit: "ms",
    ...medians(slipway, plain),
    target: { atMost: 0.5 },
  };
}

/** As `start`, with the same skills and MCP servers on both sides. */
export async function* extensions(install: Install): AsyncIterable<Figure> {
  const remote = await serveEverything();
  try {
    await install.restart({ args: ["--allow-private", remote.host] });
    const stdio = EVERYTHING_STDIO;
    yield* startWith(install, "3 stdio servers", [stdio, stdio, stdio]);
    yield* startWith(install, "2 stdio servers and 1 over HTTP", [stdio, stdio, { type: "http", url: remote.url }]);
  } finally {
    remote.close();
  }
}
