import type { BrowserContextOptions, Locator, Page, WebSocketRoute } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { gate, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { MobileLink } from "../support/mobile-link.ts";
import { refusal, ScriptedProvider } from "../support/provider.ts";
import type { RealtimeCall } from "../support/realtime.ts";
import { DrivenTask } from "../support/task.ts";
import { App, button, DESKTOP, expectStatus, expectText, field, PHONE, region, turn } from "./app.ts";
import { inspect } from "./inspection.ts";
import { untilModelsListed } from "./waiting.ts";

/** One second of a call's silence. */
const PAUSE = Buffer.alloc(48_000);

const app = new App({}, ["--use-fake-device-for-media-stream"]);
let provider: ScriptedProvider;
let environment: string;

beforeAll(async () => {
  provider = await ScriptedProvider.connect(app.install);
  environment = await app.install.publish(new Remote({ "a.txt": "a\n" }));
});
afterAll(() => provider.close());

/** Notes each microphone that the page opens, each speaker that it picks, and each piece of sound that it plays. */
function watchSound(): void {
  const seen = { tracks: [], speakers: [], pieces: [] };
  Object.assign(window, { seen });
  const { getUserMedia } = MediaDevices.prototype;
  MediaDevices.prototype.getUserMedia = async function (constraints) {
    const stream = await getUserMedia.call(this, constraints);
    seen.tracks.push(...stream.getTracks());
    return stream;
  };
  const { setSinkId } = HTMLMediaElement.prototype;
  HTMLMediaElement.prototype.setSinkId = async function (id) {
    await setSinkId.call(this, id);
    seen.speakers.push(id);
  };
  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function (when) {
    const samples = this.buffer.getChannelData(0);
    const piece = { first: Math.round(when * 24_000), length: samples.length, peak: Math.max(...samples), over: false };
    seen.pieces.push(piece);
    this.addEventListener("ended", () => Object.assign(piece, { over: true }));
    start.call(this, when);
  };
}

const pieces = (page: Page) => page.evaluate(() => window.seen.pieces);
const openMicrophones = (page: Page): Promise<string[]> =>
  page.evaluate(() => window.seen.tracks.flatMap(({ readyState, label }) => (readyState === "live" ? label : [])));

/** The fake microphone beeps. */
const hasBeep = (sound: Buffer): boolean =>
  new Int16Array(Uint8Array.from(sound).buffer).some((sample) => Math.abs(sample) > 500);

async function openWithMicrophone(size: BrowserContextOptions): Promise<Page> {
  const page = await app.open("/icon.svg", { ...size, permissions: ["microphone"] });
  await page.addInitScript(watchSound);
  return page;
}

async function openVoice(page: Page): Promise<Locator> {
  await button(page, "Voice").click();
  return page.getByRole("dialog", { name: "Voice" });
}

const choice = (page: Page, use: string): Locator => button(page.getByRole("dialog"), new RegExp(`^${use} `));

async function begin(page: Page, use: string): Promise<void> {
  await openVoice(page);
  await choice(page, use).click();
}

async function expectRefused(page: Page, use: string, reason: string): Promise<void> {
  await expectText(choice(page, use).and(page.locator("[aria-disabled=true]")), reason);
}

async function record(page: Page, use: string): Promise<Locator> {
  await begin(page, use);
  await expectText(page.getByRole("timer"), /0:0[1-9]/);
  return region(page, "Recording");
}

async function dial(page: Page): Promise<RealtimeCall> {
  const answered = provider.nextCall();
  await begin(page, "Start a call");
  await expectText(region(page, "Call"), "Live");
  return answered;
}

test("a call carries sound both ways, none while muted, through the chosen devices, and leaves a transcript", async () => {
  const task = await DrivenTask.run(app.install, environment, [say("Ready.")]);
  const page = await openWithMicrophone(DESKTOP);
  await page.goto(`/tasks/${task.id}`);
  await field(page, "Follow-up").fill("Half a thought");
  await openVoice(page);
  await expectRefused(page, "Start a call", "Send or clear your message first.");
  await inspect(page, "voice-choices");
  await button(page, "Close").click();
  await field(page, "Follow-up").clear();

  const voice = await dial(page);
  await voice.until(({ sound }) => hasBeep(sound));
  await button(page, "Mute").click();
  await voice.until(({ sound }) => sound.subarray(-PAUSE.length).equals(PAUSE));

  voice.hear("How long is February?");
  voice.say("Twenty-nine days in a leap year.", 1.5);
  await expectText(turn(page, 2), /Call.*How long is February\?.*Twenty-nine days in a leap year\./s);
  const heardUntilMuted = voice.sound.length;
  await expect.poll(() => pieces(page)).toMatchObject([{ over: true }, { over: true }]);
  const [first, second] = await pieces(page);
  expect([first.length + second.length, second.first - first.first]).toEqual([36_000, first.length]);
  expect(first.peak).toBeCloseTo(8000 / 32_768, 2);
  await inspect(page, "voice-call");

  await button(page, "Microphone and speaker").click();
  await field(page, "Microphone").selectOption({ label: "Fake Audio Input 2" });
  const [speaker] = await field(page, "Speaker").selectOption({ label: "Fake Audio Output 1" });
  await button(page, "Done").click();
  await expect.poll(() => openMicrophones(page)).toEqual(["Fake Audio Input 2"]);
  await expect.poll(() => page.evaluate(() => window.seen.speakers)).toEqual([speaker]);
  expect(voice.sound.length).toBe(heardUntilMuted);
  await button(page, "Mute").click();
  await voice.until(({ sound }) => hasBeep(sound.subarray(heardUntilMuted)));

  voice.say("There is much more to say.", 60);
  await expect.poll(async () => (await pieces(page)).length).toBeGreaterThan(40);
  voice.hear("That will do.");
  await expect.poll(async () => (await pieces(page)).filter(({ over }) => !over)).toEqual([]);

  await expectText(turn(page, 2), "That will do.");
  await button(page, "End the call").click();
  await expectText(region(page, "Call"), "Call ended");
  expect(await openMicrophones(page)).toEqual([]);
  expect((await task.ended(2)).turn.status).toBe("completed");

  await page.reload();
  await expectText(turn(page, 2), /How long is February\?.*That will do\./s);
  const next = await dial(page);
  expect(await openMicrophones(page)).toEqual(["Fake Audio Input 2"]);
  await page.getByRole("link", { name: "New task" }).first().click();
  await next.until(({ isClosed }) => isClosed);
  expect([await openMicrophones(page), (await task.ended(3)).turn.status]).toEqual([[], "completed"]);
});

test("on a phone, a call comes back after a lost socket, and one that drops says so and keeps its transcript", async () => {
  const held = gate();
  const task = await DrivenTask.start(app.install, environment, [held, say("Ready.")]);
  const page = await openWithMicrophone(PHONE);
  const sockets: WebSocketRoute[] = [];
  const rejoining = Promise.withResolvers<void>();
  await page.routeWebSocket(/\/call\/socket/, async (socket) => {
    if (sockets.push(socket) > 1) await rejoining.promise;
    socket.connectToServer();
  });
  await page.goto(`/tasks/${task.id}`);
  await openVoice(page);
  await expectRefused(page, "Start a call", "Wait for the turn to end.");
  await inspect(page, "voice-choices");
  await button(page, "Close").click();
  held.release();
  await expectStatus(page, "Completed");

  const voice = await dial(page);
  voice.hear("Is 2100 a leap year?");
  await expectText(turn(page, 2), "Is 2100 a leap year?");
  await sockets[0].close();
  await expectText(region(page, "Call"), "Reconnecting");
  rejoining.resolve();
  await expectText(region(page, "Call"), "Live");
  voice.begin("It is not, because");
  await expectText(turn(page, 2), "It is not, because");
  await inspect(page, "voice-call");

  voice.drop();
  await expectText(turn(page, 2), /Is 2100 a leap year\?.*It is not, because.*The call dropped\./s);
  await expectText(region(page, "Call"), /Call ended.*The call dropped\./);
  expect(await openMicrophones(page)).toEqual([]);
  await inspect(page, "voice-dropped");
});

test("dictation adds to the draft, also at a second try, and a recording reaches the model as audio", async () => {
  const page = await openWithMicrophone(DESKTOP);
  await page.goto("/new");
  const script = app.install.model.script([say("Heard.")]);
  await field(page, "Prompt").fill(script.prompt);
  await untilModelsListed(page);

  provider.transcriptions.push(refusal(400, "The transcriber is resting."));
  await button(await record(page, "Dictate"), "Insert").click();
  await expectText(page.getByRole("alert"), /The transcriber is resting\..*Your recording is kept\./s);
  expect(await openMicrophones(page)).toEqual([]);
  await inspect(page, "voice-dictation-failed");
  await page
    .getByRole("link", { name: /^Inbox/ })
    .first()
    .click();
  await page.goBack();
  await button(page, "Try again").click();
  await expect.poll(() => field(page, "Prompt").inputValue()).toBe(`${script.prompt} Add a leap day.`);
  const [refused, accepted] = await Promise.all(provider.recordings.map(({ file }) => file.bytes()));
  expect(Buffer.compare(refused, accepted)).toBe(0);

  await field(page, "Model").selectOption("gpt-5.5");
  await openVoice(page);
  await expectRefused(page, "Record audio", "This model does not take audio.");
  await button(page, "Close").click();
  await field(page, "Model").selectOption("");

  await button(await record(page, "Record audio"), "Cancel").click();
  expect(await openMicrophones(page)).toEqual([]);
  const bar = await record(page, "Record audio");
  await inspect(page, "voice-recording");
  await field(page, "Prompt").press("Enter");
  await page.getByRole("status").getByText("Finish or discard the recording first.").waitFor();
  const asked = new Promise((resolve) =>
    page.once("dialog", (dialog) => dialog.dismiss().then(() => resolve(dialog.type()))),
  );
  await page.evaluate(() => void setTimeout(() => location.reload()));
  expect(await asked).toBe("beforeunload");
  await button(bar, "Attach").click();
  await button(page, "Send").click();
  await expectText(turn(page, 1), "Heard.");

  const heard = script.requests[0].body.input.flatMap(({ content }) => content ?? []);
  const [audio, ...others] = heard.filter(({ type }) => type === "input_audio");
  const wav = Buffer.from(audio.audio_url.replace("data:audio/wav;base64,", ""), "base64");
  expect([others, wav.readUInt16LE(22), wav.readUInt32LE(24), hasBeep(wav.subarray(44))]).toEqual([
    [],
    1,
    16_000,
    true,
  ]);
  const seconds = await page.getByLabel(/^Play recording-\d+\.wav$/).evaluate(async (player: HTMLAudioElement) => {
    await player.play();
    return player.duration;
  });
  expect(seconds).toBeCloseTo((wav.length - 44) / 32_000);
  await inspect(page, "voice-sent-recording");
});

test("a refused microphone, a connection that lacks the models and a page without HTTPS are each explained", async () => {
  const task = await DrivenTask.run(app.install, environment, [say("Ready.")]);
  const page = await app.open(`/tasks/${task.id}`, { ...PHONE, permissions: [] });
  await begin(page, "Start a call");
  await expectText(page.getByRole("alert"), /The microphone was refused\..*Allow it for this site/s);
  expect((await task.call("GET")).turn.number).toBe(1);
  await inspect(page, "voice-refused");

  provider.models = ["gpt-5.5"];
  await openVoice(page);
  await expectRefused(page, "Dictate", "lists no transcription model");
  await expectRefused(page, "Start a call", "lists no realtime model");

  // Any name but loopback's makes the page insecure.
  using link = await MobileLink.open(app.install.url);
  const insecure = await app.newDevice({ ...PHONE, proxy: { server: link.server } }, ["http://slipway.test"]);
  await insecure.goto(`http://slipway.test/sign-in${new URL(await app.install.newSignInUrl()).hash}`);
  await expectText((await openVoice(insecure)).getByRole("note"), "Open Slipway at an https address");
  for (const use of ["Dictate", "Record audio"]) await expectRefused(insecure, use, "It needs HTTPS.");
  await inspect(insecure, "voice-insecure");
});
