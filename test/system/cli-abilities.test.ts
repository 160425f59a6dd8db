import fs from "node:fs";
import { expect, test } from "vitest";
import { type Step, say } from "../../runner/scripted/steps.ts";
import { ChannelClient } from "../support/channel.ts";
import { Remote } from "../support/git.ts";
import { draw, IMAGES_KEY, PICTURE, refusal } from "../support/provider.ts";
import { startProviderInstall } from "../support/provider-install.ts";
import { scratchDirectory, scratchFile } from "../support/scratch.ts";

const { install, provider } = await startProviderInstall();

await install.publish(new Remote({ "a.txt": "a\n" }), { name: "shop" });

async function exec(steps: Step[], words: string, ...flags: string[]) {
  const script = install.model.script(steps);
  const outcome = await install.cli("exec", "--env", "shop", ...flags, `${script.prompt} ${words}`);
  expect(outcome.status, outcome.stderr).toBe(0);
  return { ...outcome, task: outcome.stderr.match(/^Task (\w+),/m)[1], heard: JSON.stringify(script.requests[0].body) };
}

test("memory is turned on, updated, shown and reset, and a task's mode is a setting", async () => {
  expect(await install.output("memory", "list")).toMatch(/shop +off +never/);
  await install.output("memory", "on", "shop");
  await exec([say("Noted.")], "I prefer tabs.");
  provider.memoryAnswers.push(refusal(400, "This model is retired."));
  const failed = await install.cli("memory", "update", "shop");
  expect(failed).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("This model is retired.") });
  expect(JSON.parse(await install.output("memory", "update", "shop", "--json"))).toMatchObject({ tasks: 1 });
  expect(await install.output("memory", "show", "shop")).toMatch(/^Summary\n.* {2}- I prefer tabs\./ms);

  const { task, heard } = await exec([], "Hello.", "--memory", "off");
  expect(heard).not.toContain("I prefer tabs.");
  expect(await install.output("settings", "set", task, "--plan")).toMatch(/Memory +off/);
  expect(await install.output("settings", "set", task, "--memory", "read")).toMatch(/Memory +read/);

  expect(await install.cli("memory", "reset", "shop")).toMatchObject({ status: 2 });
  await install.output("memory", "reset", "shop", "--yes");
  expect(JSON.parse(await install.output("memory", "off", "shop", "--json"))).toMatchObject({
    enabled: false,
    updatedAt: null,
  });
});

test("images are set up with a piped key, told beside Codex's JSON Lines, and saved", async () => {
  const withKey = (input: string, ...args: string[]) =>
    install.launch(["images", ...args, "--url", provider.url], { input }).outcome;
  const exposed = await withKey("", "set", IMAGES_KEY);
  expect([exposed.status, exposed.stderr.includes(IMAGES_KEY)]).toEqual([2, false]);
  expect(await withKey("sk-wrong", "test")).toMatchObject({ status: 1 });
  expect((await withKey(IMAGES_KEY, "set", "--size", "1536X1024")).stdout).toMatch(/separate .*Size +1536x1024/s);
  expect(await install.output("images", "test")).toContain("The connection works.");
  await install.output("images", "on");

  provider.imageAnswers.push(refusal(400, "Rejected by the safety system."));
  const steps = [draw("A storm"), draw("A lighthouse"), say("Drawn.")];
  const { task, stdout, stderr } = await exec(steps, "", "--json", "--skill", "image-generation");
  const types = stdout.match(/.+/g).flatMap((line) => JSON.parse(line).item?.type ?? []);
  expect(new Set(types)).toEqual(new Set(["command_execution", "agent_message"]));
  const told = /No image was made of "A storm": .*safety system.*Made an image: A lighthouse/s;
  expect(stderr).toMatch(told);
  expect(await install.output("task", "export", task)).toMatch(/> A storm\n\nFailed: .*safety system.*> A lighthouse/s);

  const directory = `${scratchDirectory()}/new`;
  expect(await install.output("images", "save", task, directory)).toBe(`${directory}/${task}-1.png\n`);
  expect(fs.readFileSync(`${directory}/${task}-1.png`)).toEqual(PICTURE);
});

test("a recording is transcribed, or attached for the model to hear", async () => {
  const sound = Buffer.from("RIFF\0\0\0\0WAVE, by its first bytes");
  const recording = scratchFile("note.wav", sound);
  expect(await install.output("transcribe", recording)).toBe("Add a leap day.\n");
  expect(await install.cli("transcribe", scratchFile("note.wav", "No sound."))).toMatchObject({ status: 2 });
  expect((await exec([], "Listen.", "--attach", recording)).heard).toContain(sound.toString("base64"));
});

test("a call's transcript is told while it lasts, and shown afterwards", async () => {
  const { id: task } = await install.runTask("shop", [say("Ready.")]);
  const at = { team: install.team, task };
  const answered = provider.nextCall();
  await install.client.call("POST /teams/:team/tasks/:task/call", at);
  using caller = new ChannelClient(install.client.url("GET /teams/:team/tasks/:task/call/socket", at), install.token);
  const watching = install.launch(["task", "watch", task]);
  await caller.until(({ messages }) => messages.length > 0);
  const voice = await answered;
  voice.hear("Is it a leap year?");
  voice.say("It is.");
  await watching.printed(/Codex: It is\./);
  caller.channel.send({ type: "hangUp" });

  const transcript = /A voice call with .*\n *Caller: Is it a leap year\?\n *Codex: It is\.\n/;
  expect(await watching.outcome).toMatchObject({ status: 0, stderr: expect.stringMatching(transcript) });
  expect(await install.output("task", "export", task)).toMatch(/Said in the call\*\*\n\n> Is it a leap year\?/);
});
