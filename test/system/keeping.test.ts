import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { afterAll, expect, test } from "vitest";
import { limits } from "../../protocol/limits.ts";
import { hang, run, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { descendantsOf } from "../support/processes.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall({ args: ["--sleep-after", "1"] });
afterAll(() => slipway.close());
const { client, team } = slipway;
const environment = await slipway.publish(new Remote({ "a.txt": "a\n", ".gitignore": "cache\n" }));
const start = (steps, options) => DrivenTask.start(slipway, environment, steps, options);

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==",
  "base64",
);
const upload = (name, bytes) =>
  client.call("POST /teams/:team/uploads", { team, query: { name }, bytes: Buffer.from(bytes) });
const listed = async (archived) => (await client.call("GET /teams/:team/tasks", { team, query: { archived } })).tasks;
const sentTo = ({ script }) => JSON.stringify(script.requests[0].body.input);
const isRunning = (command) => descendantsOf(slipway.program.pid).some((process) => process.command === command);

test("an idle task sleeps without a process, reading leaves it asleep, and a message wakes it whole", async () => {
  const task = await start([
    run("echo b > a.txt; echo kept | tee cache ~/note; git mv .gitignore ignored"),
    run("sleep 984", { yieldMs: 300 }),
  ]);
  await task.ended();
  expect((await task.until(({ awake }) => !awake)).activity.terminals).toEqual([]);
  await expect.poll(() => isRunning("sleep 984")).toBe(false);

  expect(await slipway.diff(task.id)).toContain("+b");
  await task.call("GET /entries");
  expect((await task.call("GET")).awake).toBe(false);

  const woken = await slipway.followUp(task.id, [run("cat a.txt cache ~/note; ls .gitignore 2>/dev/null")]);
  expect(woken.outputs).toEqual(["b\nkept\nkept"]);
  expect(sentTo(woken)).toContain(task.script.prompt);
});

test("attachments reach the sandbox outside the repository, and an image reaches the model", async () => {
  const [image, notes] = await Promise.all([
    upload("shot.png", PNG),
    upload("日本 $(notes).html", "<script>notes</script>"),
  ]);
  expect([image.image, notes.image]).toEqual([true, false]);
  const task = await start([run("cat /slipway/given/attachments/*/*.html")], { attachments: [image.id, notes.id] });
  const played = await task.ended();

  expect(played.outputs).toEqual(["<script>notes</script>"]);
  expect(sentTo(played)).toContain("data:image/png;base64,");
  expect(sentTo(played)).toContain("日本 $(notes).html");
  expect(played.turn.changes).toBeNull();
  const download = await task.call("GET /attachments/:attachment", { attachment: notes.id });
  expect(download.headers.get("content-type")).toBe("application/octet-stream");
  expect(await download.text()).toBe("<script>notes</script>");
});

test("images beyond what a thread can carry arrive as files, and the task goes on", async () => {
  const padded = Buffer.concat([PNG, Buffer.alloc(limits.threadImageBytes / 2)]);
  const attachments = [(await upload("first.png", padded)).id, (await upload("second.png", padded)).id];
  const played = await (await start([run("ls /slipway/given/attachments/*/*.png | wc -l")], { attachments })).ended();
  expect(played.outputs).toEqual(["2"]);
  expect(sentTo(played).match(/data:image/g)).toHaveLength(1);
  expect(played.entries.find(({ body }) => body.kind === "notice").text).toContain("second.png");
});

test("a bad attachment is refused by name, and one that a refused message carried can be sent again", async () => {
  await expect(upload("big.bin", Buffer.alloc(limits.attachmentBytes + 1))).rejects.toMatchObject({
    code: "too_large",
    message: expect.stringContaining("big.bin"),
  });
  await expect(upload("../up", "x")).rejects.toMatchObject({ code: "invalid_request" });
  await expect(start([], { attachments: ["0".repeat(64)] })).rejects.toMatchObject({ code: "not_found" });

  const { id } = await upload("empty.txt", "");
  await expect(start([], { attachments: [id], settings: { model: "gpt-0" } })).rejects.toMatchObject({
    code: "invalid_request",
  });
  const task = await start([run("wc -c < /slipway/given/attachments/*/empty.txt")], { attachments: [id] });
  expect((await task.ended()).outputs).toEqual(["0"]);
});

test("a fork has the conversation and the files of its turn, and outlives its parent", async () => {
  const parent = await start([run("echo one > one.txt; rm a.txt")]);
  await parent.ended();
  const second = await slipway.followUp(parent.id, [run("echo two > two.txt")]);
  const forkOf = async (task, body) =>
    new DrivenTask(slipway, (await task.call("POST /forks", { body })).id, parent.script);
  const fork = await forkOf(parent, { turn: 1 });
  const latest = await forkOf(parent, {});
  const grandchild = await forkOf(latest, { turn: 1 });
  await parent.call("DELETE");

  expect(await fork.call("GET")).toMatchObject({
    status: "idle",
    forkedFrom: { task: parent.id, turn: 1 },
    turns: [{ number: 1 }],
  });
  expect(await slipway.diff(fork.id)).toMatch(/deleted file.*\+one\n$/s);
  for (const [task, files, knowsSecond] of [
    [fork, "one.txt", false],
    [latest, "one.txt two.txt", true],
    [grandchild, "one.txt", false],
  ]) {
    const played = await slipway.followUp(task.id, [run("echo *; echo more > more.txt")]);
    expect(played.outputs).toEqual([files]);
    expect(sentTo(played)).toContain(parent.script.prompt);
    expect(sentTo(played).includes(second.script.prompt)).toBe(knowsSecond);
    expect(played.turn.changes.preview.map(({ path }) => path)).toEqual(["more.txt"]);
    expect(played.task.changes.files).toBe(files.split(" ").length + 2);
  }
});

test("a task is renamed, archived out of the list, and restored", async () => {
  const task = await start([say("Hello.")]);
  await task.ended();
  await task.call("PATCH", { body: { title: "Better name", archived: true } });
  expect(await listed("true")).toMatchObject([{ id: task.id, title: "Better name" }]);
  expect((await listed("false")).map(({ id }) => id)).not.toContain(task.id);
  await expect(task.send([])).rejects.toMatchObject({ code: "archived" });

  await task.call("PATCH", { body: { archived: false } });
  expect(await listed("true")).toEqual([]);
  expect((await slipway.followUp(task.id, [say("Back.")])).turn.status).toBe("completed");
});

test("deleting a running task ends it, and leaves nothing of it on the edge or the runner", async () => {
  const secret = randomUUID();
  const holders = () =>
    spawnSync("grep", ["-rlaF", secret, slipway.data], { encoding: "utf8" }).stdout.split("\n").filter(Boolean);
  const attachments = [(await upload("notes.txt", secret)).id];
  const script = slipway.model.script([run(`echo ${secret} > a.txt`), say(secret)]);
  const create = () =>
    client.call("POST /teams/:team/tasks", {
      team,
      idempotencyKey: secret.slice(0, 8),
      body: { environment, prompt: `${script.prompt}\n${secret}`, attachments },
    });
  await expect(start([], { attachments, settings: { model: "gpt-0" } })).rejects.toMatchObject({
    code: "invalid_request",
  });
  const task = new DrivenTask(slipway, (await create()).id, script);
  await task.ended();
  await task.send([run("sleep 983", { yieldMs: 300 }), hang()]);
  await expect.poll(() => isRunning("sleep 983")).toBe(true);
  expect(holders().length).toBeGreaterThan(3);
  const viewer = slipway.followTask(task.id);
  await viewer.until(() => true);

  await task.call("DELETE");
  await viewer.until(({ head }) => head.deleted);
  await expect(task.call("GET")).rejects.toMatchObject({ code: "not_found" });
  await expect(create()).rejects.toMatchObject({ code: "not_found" });
  expect((await listed("false")).map(({ id }) => id)).not.toContain(task.id);
  await expect.poll(() => isRunning("sleep 983")).toBe(false);
  await expect.poll(holders).toEqual([]);
  expect(fs.existsSync(`${slipway.data}/runner/tasks/${task.id}`)).toBe(false);
});
