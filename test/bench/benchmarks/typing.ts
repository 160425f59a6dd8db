import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContextOptions, Page } from "playwright-core";
import { type Gate, gate, run, type Step, say } from "../../../runner/scripted/steps.ts";
import { DESKTOP, launchBrowser, PHONE, signIn } from "../../support/browser.ts";
import type { Install } from "../../support/install.ts";
import { DrivenTask } from "../../support/task.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { interleave, medians, type Plan, series } from "../sampling.ts";
import type { Figure } from "../table.ts";

const PLAN: Plan = { rounds: 5, warmUps: 1 };
const SLOWDOWN = 4;
const DELTAS_PER_SECOND = 200;
const DELTA_CHARACTERS = 4;
const TYPED = "please also cover the empty basket";

/** An answer with every kind of block, long enough to outlast the typing. */
const ANSWER = Array.from({ length: 40 }, (_, index) =>
  [
    `## Part ${index}`,
    `The **total** in [cart.ts](src/cart.ts:${index + 1}) left out the \`fee\`. ${"It is added once for each order. ".repeat(4)}`,
    "- Small baskets pay the fee\n- Large baskets pay *half* of it\n- An empty basket pays nothing",
    `\`\`\`ts\n${"export const total = (items: Item[]) => sum(items) + fee(items.length, 250);\n".repeat(3)}\`\`\``,
    "| Basket | Before | After |\n| --- | ---: | ---: |\n| Small | 5.00 | 7.50 |\n| Large | 10.00 | 11.25 |",
  ].join("\n\n"),
).join("\n\n");

type Stream = { step: Step; sent(): number; stop(): void };

/** Keeps to its rate by the clock, which a pause before each delta would not. */
function stream(start: Gate): Stream {
  let [sent, stopped] = [0, false];
  const step: Step = async function* (context) {
    yield* start(context);
    const message = { type: "message", id: `msg_${crypto.randomUUID()}`, role: "assistant" };
    yield { type: "response.output_item.added", item: { ...message, content: [] } };
    const startedAt = performance.now();
    for (; !stopped && sent * DELTA_CHARACTERS < ANSWER.length; sent++) {
      const early = startedAt + (sent * 1000) / DELTAS_PER_SECOND - performance.now();
      if (early > 0) await sleep(early);
      const delta = ANSWER.slice(sent * DELTA_CHARACTERS, (sent + 1) * DELTA_CHARACTERS);
      yield { type: "response.output_text.delta", item_id: message.id, delta };
    }
    const content = [{ type: "output_text", text: ANSWER.slice(0, sent * DELTA_CHARACTERS) }];
    yield { type: "response.output_item.done", item: { ...message, content } };
  };
  function stop(): void {
    stopped = true;
  }
  return { step, sent: () => sent, stop };
}

/** Runs in the page. It times each key from its event to the end of the frame that shows it, and counts redraws of the answer. */
function watch(): void {
  globalThis.watched = { keys: [], redraws: 0 };
  const time = ({ timeStamp }: Event): void => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => globalThis.watched.keys.push(performance.now() - timeStamp);
    requestAnimationFrame(() => port2.postMessage(null));
  };
  addEventListener("keydown", time, true);
  const everything = { subtree: true, childList: true, characterData: true };
  new MutationObserver(() => globalThis.watched.redraws++).observe(document.querySelector("main section"), everything);
}

type Burst = { mean: number; slow: number; redraws: number };

/** Types about eight keys a second, unevenly as a person does. `slow` is the time that nine keys in ten stay within. */
async function type(page: Page): Promise<Burst> {
  const composer = page.getByRole("main").locator("textarea");
  await composer.fill("");
  await sleep(500);
  await page.evaluate(() => Object.assign(globalThis.watched, { keys: [], redraws: 0 }));
  for (const key of TYPED) await Promise.all([page.keyboard.press(key), sleep(70 + Math.random() * 110)]);
  await page.waitForFunction((count) => globalThis.watched.keys.length === count, TYPED.length);
  const { keys, redraws } = await page.evaluate(() => globalThis.watched);
  assert.equal(await composer.inputValue(), TYPED);
  const slow = keys.toSorted((a, b) => a - b)[Math.floor(keys.length * 0.9)];
  return { mean: keys.reduce((sum, key) => sum + key) / keys.length, slow, redraws };
}

async function* measure(install: Install, environment: string, name: string, size: BrowserContextOptions) {
  const task = await DrivenTask.start(install, environment, [run("git status"), say(ANSWER.slice(0, 4000))]);
  await task.ended();
  await using browser = await launchBrowser();
  const page = await browser.newPage({ ...size, baseURL: install.url, serviceWorkers: "block" });
  await signIn(page, install);
  await page.goto(`/tasks/${task.id}`);
  await page.locator(".hljs-keyword").first().waitFor();
  await page.evaluate(watch);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Emulation.setCPUThrottlingRate", { rate: SLOWDOWN });

  const atRest = series("Typing at rest", () => type(page));
  const streaming = series("Slipway", async () => {
    const start = gate();
    const answer = stream(start);
    const { turn, script } = await task.send([answer.step]);
    await start.reached;
    start.release();
    const startedAt = performance.now();
    const burst = await type(page);
    const rate = (answer.sent() * 1000) / (performance.now() - startedAt);
    answer.stop();
    assert(rate > DELTAS_PER_SECOND * 0.95, `The model sent only ${rate} deltas a second.`);
    assert(burst.redraws >= TYPED.length / 6, `The answer was drawn only ${burst.redraws} times while typing.`);
    await task.ended(turn, script);
    await page.locator("main header").getByRole("img", { name: "Completed" }).waitFor();
    return burst;
  });
  await interleave(PLAN, streaming, atRest);

  const key = `A key during ${DELTAS_PER_SECOND} deltas a second, CPU slowed ${SLOWDOWN} times, ${name}`;
  const figure = (kind: string, read: (burst: Burst) => number): Figure => ({
    measure: `${key}, ${kind}`,
    unit: "ms",
    ...medians(streaming, atRest, read),
  });
  yield { ...figure("mean", ({ mean }) => mean), target: { atMost: 1.5 } };
  yield figure("90th percentile", ({ slow }) => slow);
}

/** What a stream from the model, through Codex, the runner and the edge, costs a person who types meanwhile. */
export async function* typing(install: Install): AsyncIterable<Figure> {
  const environment = await install.publish(repositoryOf(1));
  yield* measure(install, environment, "desktop", DESKTOP);
  yield* measure(install, environment, "phone", PHONE);
}
