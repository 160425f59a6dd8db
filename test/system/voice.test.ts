import { expect, test, vi } from "vitest";
import { gate, run, say } from "../../runner/scripted/steps.ts";
import { ChannelClient } from "../support/channel.ts";
import { Remote } from "../support/git.ts";
import { MODEL_KEY } from "../support/install.ts";
import { bearer, knock } from "../support/knock.ts";
import { operatorOf } from "../support/people.ts";
import { refusal } from "../support/provider.ts";
import { startProviderInstall } from "../support/provider-install.ts";
import { CALL_USAGE, wavOf } from "../support/realtime.ts";
import { DrivenTask } from "../support/task.ts";

const { install, provider } = await startProviderInstall();

const operator = await operatorOf(install);
const colleague = await operator.invite("Member");
const environment = await install.publish(new Remote({ "a.txt": "a\n" }), { checks: ["true"] });
const task = await DrivenTask.run(install, environment, [say("Ready.")], { shared: true });

const WAV = wavOf(0.5);

const socketUrl = install.client.url("GET /teams/:team/tasks/:task/call/socket", { team: install.team, task: task.id });
const join = () => ChannelClient.toCall(install, task.id);
const transcriptOf = ({ entries }) =>
  entries.flatMap(({ body, text }) => (body.item?.type === "speech" ? `${body.item.role}: ${text}` : []));
const used = async (model: string) => (await operator.call("GET /teams/:team/usage", { query: { model } })).total;
const dictate = (bytes: Buffer) => operator.call("POST /teams/:team/voice/transcriptions", { query: {}, bytes });
const abilities = () => operator.call("GET /teams/:team/voice", { query: { task: task.id } });

async function dial() {
  const answered = provider.nextCall();
  const { turn } = await task.call("POST /call");
  const [caller, voice] = await Promise.all([join(), answered]);
  return { caller, voice, ended: () => task.ended(turn.number) };
}

test("a recording is heard by a model that takes audio, and is a file to one that does not", async () => {
  const upload = (name: string) => operator.call("POST /teams/:team/uploads", { query: { name }, bytes: WAV });
  const [recording, misnamed] = [await upload("note.wav"), await upload("note.mp3")];
  expect([recording.audio, misnamed.audio]).toEqual([true, undefined]);
  const heard = await (await DrivenTask.start(install, environment, [], { attachments: [recording.id] })).ended();
  expect(JSON.stringify(heard.script.requests[0].body)).toContain(`data:audio/wav;base64,${WAV.toString("base64")}`);

  const url = install.client.url("GET /teams/:team/tasks/:task/attachments/:attachment", {
    team: install.team,
    task: heard.id,
    attachment: recording.id,
  });
  const part = await fetch(url, { headers: { authorization: `Bearer ${install.token}`, range: "bytes=8-11" } });
  expect([part.status, part.headers.get("content-type"), await part.text()]).toEqual([206, "audio/wav", "WAVE"]);

  const options = { attachments: [(await upload("note.wav")).id], settings: { model: "gpt-5.5" } };
  const deaf = await (await DrivenTask.start(install, environment, [], options)).ended();
  expect(JSON.stringify(deaf.script.requests[0].body)).not.toContain("input_audio");
  expect(deaf.entries.map(({ text }) => text)).toContain(
    "This turn's model takes no audio, so Codex gets note.wav as a file only.",
  );
});

test("dictation uses a model that the provider lists, is metered, and says why when it cannot be done", async () => {
  expect(await abilities()).toEqual({ dictation: null, call: null });
  expect(await dictate(WAV)).toEqual({ text: "Add a leap day." });
  const [{ model, file }] = provider.recordings;
  expect([model, file.name, Buffer.from(await file.bytes())]).toEqual(["gpt-4o-mini-transcribe", "recording.wav", WAV]);
  expect(await used(model)).toMatchObject({ requests: 1, inputTokens: 14, outputTokens: 5 });

  provider.transcriptions.push({ body: { text: "Longer.", usage: { type: "duration", seconds: 60 } } });
  await dictate(WAV);
  expect(await used(model)).toMatchObject({ inputTokens: 614 });

  await expect(dictate(Buffer.from("Only words"))).rejects.toThrow("This is no recording.");
  provider.transcriptions.push(refusal(400, "Audio file is too short."));
  await expect(dictate(WAV)).rejects.toThrow("Audio file is too short.");
  provider.models = ["gpt-5.5"];
  expect(await abilities()).toEqual({ dictation: "unlisted", call: "unlisted" });
  await expect(dictate(WAV)).rejects.toThrow("lists no model for it");
  provider.models = null;
  expect(await abilities()).toEqual({ dictation: null, call: null });
});

test("a call carries sound both ways, has Codex work, and leaves a transcript, a diff and its usage", async () => {
  const { caller, voice, ended } = await dial();
  using _ = caller;
  await expect(task.call("POST /call")).rejects.toMatchObject({ code: "turn_running" });
  expect(await knock("SOCKET", socketUrl, bearer(colleague.token))).toMatchObject({
    message: "You have no call in this task.",
  });

  await caller.channel.write(Buffer.alloc(4800, 7));
  await voice.until(({ sound }) => sound.equals(Buffer.alloc(4800, 7)));
  voice.hear("Add a file.");
  voice.say(`I will, with ${MODEL_KEY}.`, 10);
  await caller.until(({ bytes }) => bytes === 480_000);
  expect(caller.messages).toEqual([{ type: "live" }, { type: "interrupted" }]);

  voice.delegate(install.model.script([run("echo spoken >spoken.txt"), say("The file is there.")]).prompt);
  await voice.until(({ events }) => events.some(({ item }) => item?.type === "function_call_output"));
  expect(JSON.stringify(voice.events)).toContain("The file is there.");
  const typed = await task.send([say("I read that too.")], { mode: "steer" });
  await vi.waitUntil(() => typed.script.requests.length > 0, 20_000);
  voice.hear("Call it zebra next time.");
  await caller.until(({ messages }) => messages.length === 3);
  await install.followTask(task.id).until((transcript) => transcriptOf(transcript).length === 3);
  caller.channel.send({ type: "hangUp" });

  const played = await ended();
  expect([played.turn.status, caller.end]).toEqual(["completed", { problem: undefined }]);
  expect(transcriptOf(played)).toEqual([
    "user: Add a file.",
    "assistant: I will, with [key hidden].",
    "user: Call it zebra next time.",
  ]);
  expect(await install.diff(task.id, played.turn.number)).toContain("+spoken");
  await voice.until(({ isClosed }) => isClosed);
  await vi.waitFor(async () => {
    expect(await used("gpt-realtime-1.5")).toMatchObject({
      requests: 1,
      cachedInputTokens: 100,
      outputTokens: CALL_USAGE.output_tokens,
    });
    expect(await used("gpt-4o-mini-transcribe")).toMatchObject({ requests: 4 });
  });
  for (const { id } of [await task.call("POST /forks", { body: {} }), task]) {
    const { script } = await install.followUp(id, [say("Zebra it is.")]);
    expect(JSON.stringify(script.requests[0].body)).toContain("user: Call it zebra next time.");
  }
});

test("work that was asked for goes on after a hang-up", async () => {
  const { caller, voice, ended } = await dial();
  using _ = caller;
  const held = gate();
  voice.delegate(install.model.script([held, say("Finished later.")]).prompt);
  await held.reached;
  caller.channel.send({ type: "hangUp" });
  await voice.until(({ isClosed }) => isClosed);
  held.release();
  const { turn, entries } = await ended();
  expect([turn.status, entries.at(-2).text]).toEqual(["completed", "Finished later."]);
});

test("a call that the provider drops ends with a reason, keeps half a sentence, and Continue does not dial", async () => {
  const { caller, voice, ended } = await dial();
  using _ = caller;
  voice.delegate(install.model.script([run("echo more >>spoken.txt")]).prompt);
  await voice.until(({ events }) => events.some(({ item }) => item?.type === "function_call_output"));
  voice.begin("As I was say", 1);
  await install.followTask(task.id).until((transcript) => transcriptOf(transcript).includes("assistant: As I was say"));
  voice.drop();
  const played = await ended();
  expect(played.turn).toMatchObject({
    status: "interrupted",
    problem: { code: "call_dropped", message: expect.stringMatching(/provider at .* can no longer be reached/) },
  });
  expect(played.turn.checks).toMatchObject([{ status: "passed" }]);
  expect([caller.end.problem, transcriptOf(played)]).toEqual([played.turn.problem, ["assistant: As I was say"]]);
  await vi.waitFor(async () =>
    expect((await used("gpt-realtime-1.5")).outputTokens).toBe(CALL_USAGE.output_tokens + 20),
  );

  await task.call("POST /continue");
  const { entries } = await task.ended(played.turn.number + 1);
  expect(entries[0].body.action).toBe("prompt");
});

test("a caller can come back, and the call ends when they stay away", async () => {
  const { caller, voice, ended } = await dial();
  caller.channel.close();
  const back = await join();
  await back.channel.write(Buffer.alloc(480, 9));
  await voice.until(({ sound }) => sound.length === 480);
  back.channel.close();
  expect((await ended()).turn.problem.message).toBe("The call dropped. The connection to the caller was lost.");
  await voice.until(({ isClosed }) => isClosed);
});

test("a provider's refusal is the call's reason, and outside a call a sandbox gets no socket", async () => {
  provider.callRefusal = 404;
  const { turn } = await task.call("POST /call");
  using caller = await join();
  await caller.until(({ end }) => end);
  expect((await task.ended(turn.number)).turn.problem).toMatchObject({
    message: expect.stringContaining("HTTP 404"),
    hint: expect.stringContaining("Realtime API"),
  });
  provider.callRefusal = undefined;

  const upgrade = "-H 'connection: upgrade' -H 'upgrade: websocket'";
  const { outputs } = await task.play(
    run(`curl -s --noproxy '*' ${upgrade} 'http://127.0.0.1:911/v1/realtime?model=m'`),
  );
  expect(outputs[0]).toContain("only during a call");
});

test("a call that is stopped while it waits for its turn lets its caller go", async () => {
  await operator.call("PUT /teams/:team/limits", { body: { team: { turns: 1 } } });
  const held = gate();
  const other = await DrivenTask.start(install, environment, [held]);
  await held.reached;
  await task.call("POST /call");
  using caller = await new ChannelClient(socketUrl, install.token).until(({ isConnected }) => isConnected);
  await task.ordersArrived();
  await task.call("POST /stop");
  expect((await caller.until(({ end }) => end)).end.problem.code).toBe("stopped");
  held.release();
  await other.ended();
});

test("a budget that runs out ends the call", async () => {
  const { total } = await operator.call("GET /teams/:team/usage", { query: {} });
  await operator.call("PUT /teams/:team/limits", {
    body: { team: { tokens: total.inputTokens + total.outputTokens + 5000 } },
  });
  const { caller, voice, ended } = await dial();
  using _ = caller;
  voice.send({ type: "response.done", response: { usage: { input_tokens: 5000, output_tokens: 1 } } });
  await vi.waitUntil(() => caller.channel.write(Buffer.alloc(480)).then(() => caller.end), 20_000);
  expect((await ended()).turn.problem.message).toContain("is spent");
});
