import fs from "node:fs";
import { afterAll, expect, test } from "vitest";
import { patch, run, say } from "../../runner/scripted/steps.ts";
import { Random } from "../faults/random.ts";
import { git, Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { scratchFile } from "../support/scratch.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall();
afterAll(() => slipway.close());

const numbered = (count, ending = "\n") =>
  Array.from({ length: count }, (_, line) => `line ${line + 1}${ending}`).join("");
const remote = new Remote({
  "a.md": numbered(40),
  "diary.md": "Dear diary\n",
  "win.txt": numbered(100, "\r\n"),
  "src/deep/b.txt": numbered(20),
  ".gitignore": "ignored.txt\n",
});
const environment = await slipway.publish(remote, { setup: "echo kept > ignored.txt" });
const original = git(remote.url, "rev-parse", "main^{tree}");

const PRINT_TREE = "export GIT_INDEX_FILE=$(mktemp -u); git add -A; git write-tree";
const undo = (task, body) => task.call("POST /undo", { body });
const treeOf = async (task) => (await task.call("GET")).tree;

test("a rename is one change, undoing gives the first tree back, and the undo can be undone", async () => {
  const task = await DrivenTask.run(slipway, environment, [
    run("mkdir docs; mv a.md docs/b.md; sed -i '20s/.*/new/' docs/b.md"),
  ]);
  const second = await task.play(patch("*** Update File: diary.md\n*** Move to: diary.md\n@@\n-Dear diary\n+Dear log"));
  const { turns } = await task.call("GET");
  expect(turns[0].changes.preview).toMatchObject([{ status: "renamed", oldPath: "a.md", additions: 1, deletions: 1 }]);
  const diary = (await task.call("GET /files")).entries.some(({ name }) => name === "diary.md");
  expect(second.turn.changes.preview).toMatchObject([{ path: "diary.md", status: diary ? "modified" : "deleted" }]);

  const first = await task.call("POST /undo", { body: { turn: 1 }, idempotencyKey: "once" });
  expect(await task.call("POST /undo", { body: { turn: 1 }, idempotencyKey: "once" })).toEqual(first);
  await undo(task, { turn: 2 });
  expect(await task.call("GET")).toMatchObject({ tree: original, changes: null });
  await expect(undo(task, { turn: 1 })).rejects.toThrow("nothing to undo");

  await slipway.output("task", "undo", task.id, "--edit", first.id);
  const told = await task.play(run("ls docs"));
  expect(told.outputs).toEqual(["b.md"]);
  expect(told.turn.changes).toBeNull();
  expect(JSON.stringify(told.script.requests[0].body.input)).toMatch(/undid the changes of turn 1.*docs\/b\.md/);
});

test("changes to a CRLF file by a command, the editor and a patch are undone byte for byte", async () => {
  const task = await DrivenTask.run(slipway, environment, [run("sed -i 's/line 50/fifty/' win.txt")]);
  await task.edit("win.txt", (text) => text.replace("line 60", "sixty"));
  const third = await task.play(patch("*** Update File: win.txt\n@@\n-line 70\n+seventy"));
  const { turns, edits } = await task.call("GET");
  const oneLine = [{ additions: 1, deletions: 1, changesEndings: false }];
  expect([turns[0].changes.preview, edits[0].changes.preview]).toMatchObject([oneLine, oneLine]);
  const content = await (await task.call("GET /changes/content", { query: { path: "win.txt" } })).text();
  expect(third.turn.changes.preview[0].changesEndings).toBe(content.split("\r\n").length !== 101);

  for (const scope of [{ turn: 2 }, { edit: edits[0].id }, { turn: 1 }]) await undo(task, scope);
  expect(await treeOf(task)).toBe(original);
  const converted = await task.play(run("sed -i '3s/\\r$//' win.txt"));
  expect(converted.turn.changes.preview[0].changesEndings).toBe(true);
});

test("a conflict, or a file that no checkpoint has, stops the whole undo and is named", async () => {
  const task = await DrivenTask.run(slipway, environment, [
    run("sed -i '1s/.*/one/' a.md; rm diary.md; echo new > new.txt"),
  ]);
  await task.play(run("sed -i '1s/.*/uno/' a.md"));
  const before = await treeOf(task);
  const { status, stderr } = await slipway.cli("task", "undo", task.id, "--turn", "1");
  expect([status, stderr]).toEqual([
    1,
    expect.stringContaining("conflicts with this undo in a.md. Nothing was changed."),
  ]);
  expect(await treeOf(task)).toBe(before);

  await task.play(run("echo diary.md >> .gitignore; echo private > diary.md"));
  await expect(undo(task, { turn: 1, paths: ["diary.md"] })).rejects.toThrow("in diary.md");
  await slipway.output("task", "revert", task.id, "a.md", "new.txt");
  expect((await task.play(run("head -n 1 a.md; cat diary.md; ls new.txt 2>/dev/null"))).outputs).toEqual([
    "line 1\nprivate",
  ]);
});

test("a file that a turn only stopped ignoring is ignored again, and not deleted", async () => {
  const task = await DrivenTask.run(slipway, environment, [run("echo dist > .gitignore")]);
  expect((await undo(task, { turn: 1 })).changes.files).toBe(2);
  const { outputs, task: head } = await task.play(run("cat ignored.txt"));
  expect([outputs, head.tree]).toEqual([["kept"], original]);
});

test("a fork can undo the turns that it inherits, and its parent stays as it is", async () => {
  const parent = await DrivenTask.run(slipway, environment, [
    run("echo new > new.txt; git add -A; git commit -qm Mine"),
  ]);
  const { tree } = await parent.edit("a.md", () => "by hand\n");
  const fork = new DrivenTask(slipway, (await parent.call("POST /forks", { body: {} })).id, parent.script);
  expect((await fork.call("GET")).edits).toEqual([]);

  await undo(fork, { turn: 1 });
  expect((await fork.play(run(`git log -1 --format=%s; ${PRINT_TREE}`))).outputs).toEqual([`Mine\n${original}`]);
  expect(await treeOf(parent)).toBe(tree);
});

test("task apply puts the work into a checkout, from any folder of it, or changes nothing", async () => {
  const { id } = await slipway.runTask(environment, [run(String.raw`echo more >> a.md; printf '\0\1' > blob.bin`)]);
  const clone = remote.clone();
  expect((await slipway.launch(["task", "apply", id], { cwd: `${clone}/src` }).outcome).status).toBe(0);
  expect(git(clone, "status", "--short")).toBe("M a.md\n?? blob.bin");

  fs.writeFileSync(`${clone}/a.md`, "mine\n");
  fs.rmSync(`${clone}/blob.bin`);
  expect(await slipway.cli("task", "apply", id, "-C", clone)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/a\.md/),
  });
  expect(fs.existsSync(`${clone}/blob.bin`)).toBe(false);
});

const NAMES = ["a.md", "win.txt", "src", "src/deep", "src/deep/b.txt", "new file", "日本/語", "-x", 'q"\t', "bin"];

function randomEdit(random) {
  const [path, other] = [random.pick(NAMES), random.pick(NAMES)].map((name) => `'./${name}'`);
  const room = (name) => `mkdir -p "$(dirname ${name})"`;
  const line = random.between(1, 20);
  return random.pick([
    `${room(path)} && seq ${line} ${line + 30} > ${path}`,
    `${room(path)} && seq 99999 | gzip -n | head -c ${random.between(0, 9000)} > ${path}`,
    `sed -i '${line}s/.*/changed/' ${path}`,
    String.raw`printf 'no end\r' >> ${path}`,
    `find ${path} -delete`,
    `${room(other)} && mv -T ${path} ${other}`,
    `chmod ${random.pick(["+x", "u-x,u+X"])} ${path}`,
    `find ${path} -delete; ${room(path)} && ln -s nowhere ${path}`,
    "git add -A; git commit -qm Step",
  ]);
}

test("for random edits, the diff applied to the old tree gives the new, and undo gives the old", async () => {
  const seed = process.env.SLIPWAY_SEED ?? "1";
  const random = new Random(seed);
  const task = await DrivenTask.run(slipway, environment, [say("Ready.")]);
  const clone = remote.clone();
  const steps = [];
  for (let round = 0, before = original; round < 8; round++) {
    const edits = Array.from({ length: 6 }, () => randomEdit(random)).join("\n");
    const { turn, outputs } = await task.play(run(`{ ${edits}\n} &>/dev/null; ${PRINT_TREE}`));
    if (outputs[0] === before) continue;
    const diff = await (await task.call("GET /diff", { query: { turn: turn.number } })).bytes();
    git(clone, "apply", "--cached", "--whitespace=nowarn", scratchFile("turn.patch", diff));
    expect(git(clone, "write-tree"), `SLIPWAY_SEED=${seed}:\n${edits}`).toBe(outputs[0]);
    steps.push({ turn: turn.number, before });
    before = outputs[0];
  }

  expect(steps.length).toBeGreaterThan(4);
  for (const { turn, before } of steps.reverse()) {
    await undo(task, { turn });
    expect(await treeOf(task), `SLIPWAY_SEED=${seed}, turn ${turn}`).toBe(before);
  }
  expect((await task.play(run(PRINT_TREE))).outputs).toEqual([original]);
});
