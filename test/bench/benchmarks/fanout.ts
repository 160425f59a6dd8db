import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setImmediate as nextTick } from "node:timers/promises";
import type { Append, Entry } from "../../../protocol/journal.ts";
import { gate, say } from "../../../runner/scripted/steps.ts";
import type { Install } from "../../support/install.ts";
import { type PlainObjects, startPlainObjects } from "../baselines/plain-object.ts";
import { seatAudience } from "../fixtures/audience.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { standbyReady } from "../fixtures/standby.ts";
import { type SyntheticRunner, startSyntheticRunner } from "../fixtures/synthetic-runner.ts";
import { interleave, medians, series } from "../sampling.ts";
import type { Figure } from "../table.ts";

const VIEWERS = 50;
/** About one token. */
const DELTA_CHARACTERS = 4;
const INTERLEAVED_MESSAGES = 16;
/** Each side gets enough deltas to be busy for about a second. One message holds at most 8,000. */
const DELTAS = { link: 24_000, codex: 7500, plain: 480 };

type Emit = (event: Append | { type: "put"; entry: Entry }) => void;

function randomTexts(count: number, deltas: number): string[] {
  return Array.from({ length: count }, () => randomBytes((deltas / count) * (DELTA_CHARACTERS / 2)).toString("hex"));
}

/** Streams the texts as messages that take turns, so that no delta follows one that it could be merged with. */
async function streamInterleaved(texts: string[], emit: Emit): Promise<void> {
  const messages = texts.map((text, index) => ({ id: `1:msg_${index}`, position: index + 1, text }));
  for (const { id, position } of messages) {
    const body = { kind: "item", item: { type: "agentMessage", id }, state: "open" } as const;
    emit({ type: "put", entry: { id, position, turn: 1, text: "", body } });
  }
  for (let offset = 0; messages.some(({ text }) => offset < text.length); offset += DELTA_CHARACTERS) {
    for (const { id, text } of messages) {
      emit({ type: "append", id, offset, text: text.slice(offset, offset + DELTA_CHARACTERS) });
    }
    // The pacer's timer and the viewers run meanwhile, so the stream is not one great batch.
    await nextTick();
  }
}

/** Deltas a second, from `begin` until the last viewer has every text. */
async function rateOf(texts: string[], url: string, token: string, begin: () => unknown): Promise<number> {
  using audience = await seatAudience(VIEWERS, url, token, texts);
  const started = performance.now();
  await Promise.all([begin(), audience.served]);
  const seconds = (performance.now() - started) / 1000;
  return texts.join("").length / DELTA_CHARACTERS / seconds;
}

function rateOfTask(install: Install, task: string, texts: string[], begin: () => unknown): Promise<number> {
  const url = install.client.url("GET /teams/:team/tasks/:task/socket", { team: install.team, task });
  return rateOf(texts, url, install.token, begin);
}

async function throughPlainObject(objects: PlainObjects): Promise<number> {
  using journal = await objects.open();
  const texts = randomTexts(INTERLEAVED_MESSAGES, DELTAS.plain);
  return await rateOf(texts, journal.viewerUrl, "", () => streamInterleaved(texts, journal.send));
}

async function throughLink(install: Install, runner: SyntheticRunner): Promise<number> {
  const texts = randomTexts(INTERLEAVED_MESSAGES, DELTAS.link);
  const started = Promise.withResolvers<Emit>();
  const delivered = Promise.withResolvers<void>();
  runner.play = (link) => {
    started.resolve((event) => link.report(event));
    return delivered.promise;
  };
  const task = await install.startTask(runner.environment, []);
  const emit = await started.promise;
  const rate = await rateOfTask(install, task.id, texts, () => streamInterleaved(texts, emit));
  delivered.resolve();
  await install.turnEnded(task);
  return rate;
}

async function throughCodex(install: Install, environment: string): Promise<number> {
  const [text = ""] = randomTexts(1, DELTAS.codex);
  // The message stays open, so viewers cannot get its text from the completed item.
  const [before, after] = [gate(), gate()];
  const task = await install.startTask(environment, [before, say(text, { deltas: DELTAS.codex, pauseAt: after })]);
  await before.reached;
  await standbyReady(install, environment);
  const rate = await rateOfTask(install, task.id, [text], before.release);
  after.release();
  const { turn } = await install.turnEnded(task);
  assert.equal(turn.status, "completed", turn.problem?.message);
  return rate;
}

/** Events a second that reach every one of a task's viewers. */
export async function* fanout(install: Install): AsyncIterable<Figure> {
  const environment = await install.publish(repositoryOf(1));
  using runner = await startSyntheticRunner(install);
  await using objects = await startPlainObjects();

  const link = series("Slipway", () => throughLink(install, runner));
  const codex = series("Slipway", () => throughCodex(install, environment));
  const plain = series("A write and a send per event", () => throughPlainObject(objects));
  await interleave({ rounds: 3, warmUps: 1 }, link, codex, plain);
  const measure = `To ${VIEWERS} viewers`;
  yield {
    measure: `${measure}, unmergeable events`,
    unit: "events/s",
    ...medians(link, plain),
    target: { atLeast: 10 },
  };
  yield { measure: `${measure}, from the model through Codex`, unit: "events/s", ...medians(codex, plain) };
}
