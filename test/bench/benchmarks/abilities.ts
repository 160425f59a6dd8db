import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { say } from "../../../runner/scripted/steps.ts";
import { DESKTOP, launchBrowser } from "../../support/browser.ts";
import { ChannelClient } from "../../support/channel.ts";
import { type Install, MODEL_KEY, startInstall } from "../../support/install.ts";
import { startBusyTask, useBusyTask, useList, watchCode } from "../../support/loaded-code.ts";
import { ScriptedProvider } from "../../support/provider.ts";
import { wavOf } from "../../support/realtime.ts";
import { DrivenTask } from "../../support/task.ts";
import { CodexExec } from "../baselines/codex-exec.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { newDevice } from "../fixtures/sight.ts";
import { standbyReady } from "../fixtures/standby.ts";
import { assertSucceeded, interleave, medians, type Series, series, timed } from "../sampling.ts";
import type { Figure } from "../table.ts";
import { type Times, timesSince } from "./start.ts";

const FACT = "I prefer tabs.";
const AUTHORISED = { authorization: `Bearer ${MODEL_KEY}` };
/** 100 ms of a call. */
const FRAME = Buffer.alloc(4800, 1);

/** Turns on all that can be, and gives an environment in which the owner has a memory. */
async function furnish(install: Install): Promise<string> {
  await install.client.call("PATCH /teams/:team/image-generation", { team: install.team, body: { enabled: true } });
  const environment = await install.publish(repositoryOf(500));
  await install.about(environment, "PUT /memory", { body: { enabled: true } });
  await install.runTask(environment, [say(FACT)]);
  await install.about(environment, "POST /memory/updates");
  while ((await install.about(environment, "GET /memory")).isUpdating) await sleep(100);
  return environment;
}

function starts(name: string, install: Install, environment: string, memory: "read" | "off"): Series<Times> {
  return series(name, async () => {
    await standbyReady(install, environment);
    const started = performance.now();
    const { script } = await DrivenTask.run(install, environment, [say("Done.")], { settings: { memory } });
    const times = timesSince(started, script);
    assert.equal(JSON.stringify(script.requests[0].body).includes(FACT), memory === "read");
    await standbyReady(install, environment);
    return times;
  });
}

async function* tasks(install: Install, environment: string): AsyncIterable<Figure> {
  await using bare = await startInstall();
  using _ = await ScriptedProvider.connect(bare);
  const codex = new CodexExec(repositoryOf(500), install.model);
  const allOff = starts("An install with all of it off", bare, await bare.publish(repositoryOf(500)), "off");
  const unused = starts("Slipway", install, environment, "off");
  const remembering = starts("Slipway", install, environment, "read");
  const plain = series("`codex exec`, without a memory", async () => {
    const [script, started] = [install.model.script([say("Done.")]), performance.now()];
    assertSucceeded(await codex.run(script.prompt));
    return timesSince(started, script);
  });
  await interleave({ rounds: 21, warmUps: 2 }, allOff, unused, remembering, plain);
  const request = (times: Times): number => times.request;
  for (const [moment, read] of [
    ["First model request", request],
    ["End of the turn", (times: Times): number => times.end],
  ] as const) {
    const measure = `${moment}, with memory and images on but unused`;
    yield { measure, unit: "ms", ...medians(unused, allOff, read), target: { atMost: 1.1 } };
  }
  yield { measure: "First model request, with a memory", unit: "ms", ...medians(remembering, plain, request) };
}

async function* firstLoad(): AsyncIterable<Figure> {
  await using install = await startInstall();
  await install.client.call("PATCH /teams/:team/image-generation", { team: install.team, body: { enabled: true } });
  await startBusyTask(install);
  await using browser = await launchBrowser();
  await using page = await newDevice(browser, install, DESKTOP);
  const code = watchCode(page);
  for (const use of [useList, useBusyTask]) await use(page);
  await page.waitForTimeout(3000);
  yield {
    measure: "Code of apps, memory, voice or images in the list and a running conversation",
    unit: "files",
    value: code.optionalModules().length,
    baseline: { name: "The scripts that those load", value: code.count() },
    target: { atMost: 0 },
  };
}

async function* call(install: Install, provider: ScriptedProvider, environment: string): AsyncIterable<Figure> {
  const task = await DrivenTask.run(install, environment, []);
  const answered = provider.nextCall();
  await task.call("POST /call");
  using caller = await ChannelClient.toCall(install, task.id);
  (await answered).isEcho = true;
  const answeredDirectly = provider.nextCall();
  const socket = new WebSocket(`${provider.url}/realtime?model=m`, { headers: AUTHORISED });
  await once(socket, "open");
  (await answeredDirectly).isEcho = true;

  const through = series("Slipway", () => {
    const expected = caller.bytes + FRAME.length;
    const echoed = () => caller.channel.write(FRAME).then(() => caller.until(({ bytes }) => bytes >= expected));
    return timed(echoed, ({ bytes }) => assert.equal(bytes, expected));
  });
  const direct = series("A socket to the provider", () => {
    const audio = FRAME.toString("base64");
    const echoed = () => {
      socket.send(JSON.stringify({ type: "input_audio_buffer.append", audio }));
      return once(socket, "message");
    };
    return timed(echoed, ([event]) => assert.equal(JSON.parse(event).delta, audio));
  });
  await interleave({ rounds: 200, warmUps: 20 }, through, direct);
  caller.channel.send({ type: "hangUp" });
  yield { measure: "100 ms of a call, there and back", unit: "ms", ...medians(through, direct) };
}

async function* dictation({ client, team }: Install, provider: ScriptedProvider): AsyncIterable<Figure> {
  for (const seconds of [5, 600]) {
    const bytes = wavOf(seconds);
    const isText = ({ text }) => assert.equal(text, "Add a leap day.");
    const body = new FormData();
    body.set("file", new File([bytes], "recording.wav"));
    const post = () => fetch(`${provider.url}/audio/transcriptions`, { method: "POST", headers: AUTHORISED, body });
    const through = series("Slipway", () =>
      timed(() => client.call("POST /teams/:team/voice/transcriptions", { team, query: {}, bytes }), isText),
    );
    const direct = series("A request to the provider", () => timed(async () => (await post()).json(), isText));
    await interleave({ rounds: 5, warmUps: 1 }, through, direct);
    yield { measure: `Dictation of ${seconds} s`, unit: "ms", ...medians(through, direct) };
  }
}

/** What MCP Apps, memory, voice and images cost those who do not use them, and those who do. */
export async function* abilities(install: Install): AsyncIterable<Figure> {
  using provider = await ScriptedProvider.connect(install);
  const environment = await furnish(install);
  yield* tasks(install, environment);
  yield* call(install, provider, environment);
  yield* dictation(install, provider);
  yield* firstLoad();
}
