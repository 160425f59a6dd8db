import { hash, randomBytes } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { limits } from "../../protocol/limits.ts";
import { hang, run, say } from "../../runner/scripted/steps.ts";
import { ChannelClient } from "../support/channel.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall({ args: ["--sleep-after", "1"] });
afterAll(() => slipway.close());
const { client, team } = slipway;

const WINDOWS_TEXT = `\uFEFF${Array.from({ length: 100 }, (_, line) => `line ${line + 1}\r\n`).join("")}`;
const remote = new Remote({
  "a.txt": "a\n",
  "win.txt": WINDOWS_TEXT,
  "src/userProfileService.ts": "export {};\n",
  "文档/read me #1?.md": "# 你好\n",
  ".agents/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies up.\n---\nSweep under the sofa.\n",
});
const environment = await slipway.publish(remote, { checks: ["test -f a.txt"] });

async function finished(steps = [say("Done.")], options = {}) {
  const task = await DrivenTask.start(slipway, environment, steps, options);
  await task.ended();
  return task;
}
const read = (task, path) => task.call("GET /files/text", { query: { path } });
const save = (task, path, content, version) =>
  task.call("PUT /files/content", { query: { path, version }, bytes: Buffer.from(content) });
const list = async (task, path) => (await task.call("GET /files", { query: { path } })).entries;
const download = (task, path) => task.call("GET /files/content", { query: { path } });
const refused = (code) => expect.objectContaining({ code });

const shared = await finished([
  run(`printf '\\0\\1' > blob.bin; printf 'caf\\xe9' > latin1.txt; mkfifo pipe; ln -s src link; ln -s gone dangling
    head -c ${limits.textFileBytes + 1} /dev/zero | tr '\\0' x > huge.txt; echo '<svg/>' > a.SVG
    printf '#!/bin/sh\\n' > run.sh; chmod +x run.sh`),
]);

test("browsing wakes a task that sleeps, which goes back to sleep afterwards", async () => {
  await shared.until(({ awake }) => !awake);
  const entries = await list(shared, "");
  expect(entries.slice(0, 5).map(({ name }) => name)).toEqual([".agents", ".git", "link", "src", "文档"]);
  expect(entries).toContainEqual({ name: "pipe", kind: "other" });
  expect(await read(shared, "/workspace/app/文档/read me #1?.md")).toMatchObject({ text: "# 你好\n" });
  expect((await shared.until(({ awake }) => !awake)).turn.number).toBe(1);
});

test("binary and huge files are not text, and what is no file says so", async () => {
  expect(await read(shared, "blob.bin")).toEqual({ kind: "binary", bytes: 2 });
  expect(await read(shared, "latin1.txt")).toEqual({ kind: "binary", bytes: 4 });
  expect(await read(shared, "huge.txt")).toEqual({ kind: "huge", bytes: limits.textFileBytes + 1 });
  for (const open of [read, download]) {
    await expect(open(shared, "nothing.txt")).rejects.toEqual(refused("not_found"));
    await expect(open(shared, "dangling")).rejects.toEqual(refused("not_found"));
    await expect(open(shared, "pipe")).rejects.toEqual(refused("file_refused"));
    await expect(open(shared, "src")).rejects.toEqual(refused("file_refused"));
    await expect(open(shared, "../../etc/passwd")).rejects.toThrow("/etc/passwd is outside /workspace");
  }
  await expect(list(shared, "a.txt")).rejects.toThrow("Not a directory");
});

test("bytes come back as they were saved, and no browser runs them", async () => {
  const bytes = randomBytes(3_000_000);
  expect(await save(shared, "new dir/データ 100%.bin", bytes)).toEqual({
    path: "new dir/データ 100%.bin",
    version: hash("sha256", bytes),
  });
  const response = await download(shared, "new dir/データ 100%.bin");
  expect(bytes.equals(await response.bytes())).toBe(true);
  expect(response.headers.get("content-type")).toBe("application/octet-stream");

  await save(shared, "empty", "");
  expect(await (await download(shared, "empty")).text()).toBe("");
  const { headers } = await download(shared, "a.SVG");
  expect(headers.get("content-type")).toMatch(/^image\/svg\+xml/);
  expect(headers.get("content-security-policy")).toMatch(/^sandbox; default-src 'none'/);
  await expect(save(shared, "big", Buffer.alloc(limits.savedFileBytes + 1))).rejects.toEqual(refused("too_large"));
});

test("a download that its reader drops does not keep the task awake", async () => {
  const task = await finished([run("truncate -s 1G ../sparse")]);
  const reader = (await download(task, "../sparse")).body.getReader();
  await reader.read();
  await reader.cancel();
  expect(await task.until(({ awake }) => !awake)).toMatchObject({ status: "idle" });
});

test("of two saves over one version one wins, a repeat is harmless, and nothing is overwritten unseen", async () => {
  const { version } = await read(shared, "run.sh");
  const saves = await Promise.allSettled(["echo one", "echo two"].map((text) => save(shared, "run.sh", text, version)));
  expect(saves.map(({ reason }) => reason?.code).sort()).toEqual(["file_conflict", undefined]);
  const winner = await read(shared, "run.sh");
  expect(await save(shared, "run.sh", winner.text, version)).toMatchObject({ version: winner.version });

  await expect(save(shared, "run.sh", "other")).rejects.toEqual(refused("name_taken"));
  await expect(save(shared, "deleted.txt", "other", version)).rejects.toEqual(refused("file_conflict"));
  const { outputs } = await slipway.followUp(shared.id, [run("./run.sh; ls -A /workspace")]);
  expect(outputs[0]).toMatch(/^(one|two)\napp$/);
});

test("files and directories are copied and deleted, and a link goes without what it leads to", async () => {
  await shared.call("POST /files/directories", { body: { path: "x/y" } });
  await shared.call("POST /files/copies", { body: { from: "src", to: "x/y/z/src copy" } });
  expect(await list(shared, "x/y/z/src copy")).toEqual([{ name: "userProfileService.ts", kind: "file" }]);
  const over = shared.call("POST /files/copies", { body: { from: "a.txt", to: "win.txt" } });
  await expect(over).rejects.toEqual(refused("name_taken"));

  for (const path of ["x", "link"]) await shared.call("DELETE /files", { query: { path } });
  await expect(list(shared, "x")).rejects.toEqual(refused("not_found"));
  expect(await list(shared, "src")).toHaveLength(1);
  await expect(shared.call("DELETE /files", { query: { path: "src/.." } })).rejects.toEqual(refused("file_refused"));
});

test("a name that ends in a line break is its own file, and a directory is not copied into itself", async () => {
  const own = await finished();
  await own.call("PUT /files/content", { query: { path: "src/note\n" }, bytes: Buffer.from("x") });
  const copying = own.call("POST /files/copies", { body: { from: "src", to: "src/inner/copy" } });
  await expect(copying).rejects.toMatchObject({ code: "file_refused" });
  const { entries } = await own.call("GET /files", { query: { path: "src" } });
  expect(entries.map(({ name }) => name)).toEqual(["note\n", "userProfileService.ts"]);
});

test("a person's edit keeps its line endings, joins the task's diff, and makes the checks stale", async () => {
  const task = await finished([run("echo b >> a.txt")]);
  const { text, version } = await read(task, "win.txt");
  expect(text).toBe(WINDOWS_TEXT);
  const saved = await save(task, "win.txt", text.replace("line 60", "sixty"), version);
  const { changes, turn } = await task.until((head) => head.changes.files === 2);
  expect(changes.preview[1]).toMatchObject({ path: "win.txt", additions: 1, deletions: 1 });
  expect(turn.checks[0].status).toBe("stale");
  expect(await slipway.diff(task.id, 1)).not.toContain("win.txt");

  await save(task, "win.txt", text, saved.version);
  await task.until((head) => head.changes.files === 1);
  expect((await slipway.followUp(task.id, [say("Nothing.")])).task.changes.files).toBe(1);
});

test("a fork's files can be edited before its first turn, which keeps the edit", async () => {
  const parent = await finished([run("echo parent > a.txt")]);
  const fork = new DrivenTask(slipway, (await parent.call("POST /forks", { body: {} })).id, parent.script);
  const { text, version } = await read(fork, "a.txt");
  await save(fork, "a.txt", `${text}mine\n`, version);
  await fork.until(({ awake }) => !awake);
  expect((await slipway.followUp(fork.id, [run("cat a.txt")])).outputs[0]).toBe("parent\nmine");
});

test("a watcher hears of the agent's changes, and files can be saved while plan mode binds the agent", async () => {
  const task = await finished();
  using watcher = await ChannelClient.toFiles(slipway, task.id);
  watcher.channel.send({ type: "watch", directories: ["文档", "not there"] });
  await watcher.until(({ messages }) => messages.length > 0);
  await task.send([run("echo more >> 文档/*.md")]);
  await watcher.until(({ messages }) => messages.length > 1);
  expect(watcher.messages.slice(0, 2)).toEqual([
    { type: "watching" },
    { type: "changed", paths: ["文档/read me #1?.md"] },
  ]);

  await task.until(({ status }) => status === "idle");
  await task.call("PATCH", { body: { settings: { plan: true } } });
  await task.send([hang()]);
  await task.until(({ status }) => status === "running");
  expect(await save(task, "plan.md", "mine")).toMatchObject({ path: "plan.md" });
  await task.call("POST /stop");
});

test("files and skills are found in a task and in its environment, and references reach the model", async () => {
  const address = { team, environment, query: { query: "usrprof" } };
  const inEnvironment = await client.call("GET /teams/:team/environments/:environment/files/search", address);
  expect(inEnvironment.matches[0]).toMatchObject({ path: "src/userProfileService.ts", kind: "file" });
  expect((await shared.call("GET /files/search", address)).matches[0]).toEqual(inEnvironment.matches[0]);
  expect((await shared.call("GET /files/search", { query: { query: "HEAD" } })).matches).toEqual([]);

  const { skills } = await client.call("GET /teams/:team/environments/:environment/skills", { team, environment });
  const tidy = skills.find(({ name }) => name === "tidy");
  expect((await shared.call("GET /skills")).skills).toContainEqual(tidy);
  const references = [
    { kind: "skill", name: tidy.name, path: tidy.path },
    { kind: "file", path: "文档/read me #1?.md" },
  ];
  const task = await finished([say("Done.")], { references });
  const input = JSON.stringify(task.script.requests[0].body.input);
  expect(input).toContain("Sweep under the sofa.");
  expect(input).toContain("/workspace/app/文档/read me #1?.md");
  expect((await task.ended()).entries[0].body.references).toEqual(references);
});

test("an archived task's files can be read and not changed", async () => {
  await shared.call("PATCH", { body: { archived: true } });
  expect(await read(shared, "a.txt")).toMatchObject({ text: "a\n" });
  await expect(save(shared, "b.txt", "b")).rejects.toEqual(refused("archived"));
});
