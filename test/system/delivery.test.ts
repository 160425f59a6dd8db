import fs from "node:fs";
import { afterAll, expect, test } from "vitest";
import { hang, run } from "../../runner/scripted/steps.ts";
import { git, pin, Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { operatorOf } from "../support/people.ts";
import { DrivenTask } from "../support/task.ts";

const slipway = await startInstall();
afterAll(() => slipway.close());
const operator = await operatorOf(slipway);

const lines = Array.from({ length: 30 }, (_, line) => `line ${line + 1}\n`).join("");
const remote = new Remote({ "a.txt": lines, "package-lock.json": "1\n", ".gitattributes": "*.bat text eol=crlf\n" });
const environment = await slipway.publish(remote, {
  setup: "echo left > by-setup",
  maintenance: "cp package-lock.json ~/installed",
});

const branchOf = (task) => `slipway/${task.id}`;
const filesOn = (task, where = remote) => git(where.url, "ls-tree", "-r", "--name-only", branchOf(task)).split("\n");
const start = (command, options) => DrivenTask.run(slipway, environment, [run(command)], options);

test("a file that is left out, or a line that was taken back, stays off the branch and its history", async () => {
  const task = await start(`for n in $(seq 0 255); do printf "\\\\$(printf %o $n)"; done > logo.png
    head -c 8000000 /dev/urandom > out.bin; echo TOKEN >> a.txt; git add a.txt out.bin; git commit -qm Oops
    sed -i s/TOKEN/more/ a.txt; sha256sum out.bin`);
  const { files } = await task.call("GET /changes");
  expect(files.map(({ path, binary, after }) => [path, binary && after.bytes])).toEqual([
    ["a.txt", false],
    ["logo.png", 256],
    ["out.bin", 8_000_000],
  ]);
  await expect(task.deliver({ leaveOut: ["out.bim"] })).rejects.toThrow("out.bim is not among");

  const { delivery } = await task.deliver({ leaveOut: ["out.bin"] });
  expect(delivery).toMatchObject({
    status: "delivered",
    repositories: [{ commit: git(remote.url, "rev-parse", branchOf(task)), pull: null }],
  });
  expect([...fs.readFileSync(`${remote.clone(branchOf(task))}/logo.png`)]).toEqual(
    Array.from({ length: 256 }, (_, byte) => byte),
  );
  const content = await (await task.call("GET /changes/content", { query: { path: "out.bin" } })).bytes();
  expect(task.script.outputs[0]).toContain(Buffer.from(await crypto.subtle.digest("SHA-256", content)).toString("hex"));

  expect((await task.play(run("echo again >> a.txt"))).task.delivery.status).toBe("outdated");
  await slipway.output("task", "push", task.id);
  expect(
    git(remote.url, "log", "--format=", "--name-only", `main..${branchOf(task)}`)
      .split("\n")
      .sort(),
  ).toEqual(["a.txt", "a.txt", "logo.png"]);
  expect(git(remote.url, "log", "--patch", `main..${branchOf(task)}`)).not.toContain("TOKEN");
});

test("the agent's commits and what it left uncommitted are pushed under the name of the person who asked", async () => {
  const task = await start("echo 1 > one");
  await task.deliver();
  const firstTurn = await slipway.diff(task.id, 1);
  const commit = (name) =>
    `echo ${name} > ${name}; git add ${name}; git commit -qm 'Add ${name}' --author 'Else <else@example.test>'`;
  const second = await task.send([run(`${commit("two")}; ${commit("three")}; echo 4 > four`), hang()]);
  await expect.poll(() => second.script.outputs).toHaveLength(1);
  await expect(task.deliver()).rejects.toThrow("still running");
  await task.call("POST /stop");
  const { task: head, turn } = await task.ended(2);
  expect(turn.changes.preview.map(({ path }) => path)).toEqual(["four", "three", "two"]);
  expect(head.unpushed.map(({ title }) => title)).toEqual(["Add three", "Add two"]);

  expect(await task.deliver({ message: "Add four" })).toMatchObject({
    unpushed: [],
    delivery: { status: "delivered" },
  });
  const log = git(remote.url, "log", "-3", "--format=%s by %an", branchOf(task)).split("\n");
  expect(log).toEqual(["four", "three", "two"].map((name) => `Add ${name} by ${operator.name}`));
  expect(await slipway.diff(task.id, 1)).toBe(firstTurn);
  const { entries } = await operator.call("GET /teams/:team/audit", { query: { category: "pushes", text: task.id } });
  expect(entries).toHaveLength(2);
});

test("a colleague's commits are brought in before a follow-up, and a conflict is shown and offered to the agent", async () => {
  const task = await start("sed -i '1s/.*/mine/' a.txt");
  await task.deliver();
  const theirs = remote.commit(
    { "human.txt": "hello\n", "package-lock.json": "2\n", "run.bat": "go\n" },
    branchOf(task),
  );
  const next = await task.play(run("cat human.txt ~/installed; wc -c < run.bat; echo 2 > two"));
  expect(next.outputs).toEqual(["hello\n2\n4"]);
  expect(next.turn.changes.preview.map(({ path }) => path)).toEqual(["two"]);
  await task.deliver();
  expect(git(remote.url, "rev-parse", `${branchOf(task)}^`)).toBe(theirs);
  expect(git(remote.url, "diff", "--name-only", theirs, branchOf(task))).toBe("two");

  await task.play(run(String.raw`sed -i '1s/.*/mine again/' a.txt; printf '\0mine' > b.bin`));
  const rival = remote.commit({ "a.txt": lines.replace("line 1\n", "theirs\n"), "b.bin": "\0theirs" }, branchOf(task));
  expect(await task.deliver()).toMatchObject({
    conflicts: ["a.txt", "b.bin"],
    delivery: { status: "failed", problem: { code: "merge_conflict" } },
  });
  const { turn } = await task.call("POST /conflicts/resolve");
  expect((await task.ended(turn.number)).task.conflicts).toEqual([]);
  expect((await task.deliver()).delivery.problem.message).toBe("A conflict is still open in a.txt, b.bin~this-task.");
  const edit = (await task.call("GET")).edits.at(-1).id;
  await expect(task.call("POST /undo", { body: { edit } })).rejects.toThrow("take their commits back");
  expect(git(remote.url, "rev-parse", branchOf(task))).toBe(rival);

  const resolved = await task.play(run("sed -i '1,5c both' a.txt; cat b.bin* | tr -d '\\0'; rm b.bin~this-task"));
  expect(resolved.outputs).toEqual(["theirsmine"]);
  expect((await task.deliver()).delivery.status).toBe("delivered");
  expect(git(remote.url, "rev-parse", `${branchOf(task)}^`)).toBe(rival);
  expect(git(remote.url, "show", `${branchOf(task)}:a.txt`)).toMatch(/^both\nline 2\n/);
});

test("a push that the remote refuses gives its words, keeps the work, and can be tried again with a double tap", async () => {
  const task = await start("echo 1 > one");
  const hook = `${remote.url}/hooks/pre-receive`;
  fs.writeFileSync(hook, "#!/bin/sh\necho 'Fridays are frozen' >&2\nexit 1\n", { mode: 0o755 });
  const refused = await slipway.cli("task", "push", task.id).finally(() => fs.rmSync(hook));
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringMatching(/refused the push: Fridays are frozen/) });
  expect(await task.call("GET")).toMatchObject({
    changes: { files: 1 },
    delivery: { status: "failed", repositories: [] },
  });

  await Promise.all([task.deliver(), task.deliver()]);
  expect(git(remote.url, "rev-list", "--count", `main..${branchOf(task)}`)).toBe("1");
});

test("workflow files need a person's confirmation, and files that changed since they looked are refused", async () => {
  const task = await start("mkdir -p .github/workflows; echo 'on: push' > .github/workflows/ci.yml");
  const { tree } = await task.call("GET");
  expect(await slipway.cli("task", "push", task.id)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/ci\.yml.*--confirm-workflows/s),
  });
  await task.edit(".github/workflows/ci.yml", () => "on: anything\n");
  expect((await task.deliver({ tree, confirmsWorkflows: true })).delivery.problem.message).toContain(
    "changed since you looked",
  );
  expect(git(remote.url, "branch", "--list", branchOf(task))).toBe("");

  await slipway.output("task", "push", task.id, "--confirm-workflows");
  expect(filesOn(task)).toContain(".github/workflows/ci.yml");
});

test("a task says that it is behind its base, would conflict, or touches the lines of a task that one may see", async () => {
  const moving = new Remote({ "a.txt": lines });
  const name = await slipway.publish(moving);
  const editing = (line, options) =>
    DrivenTask.run(slipway, name, [run(`sed -i "${line}s/.*/$RANDOM/" a.txt`)], options);
  const [task, near] = await Promise.all([editing(10, { shared: true }), editing(10), editing(25)]);
  const overlapping = async (person) =>
    (await person.call("GET /teams/:team/tasks/:task/overlaps", { task: task.id })).overlaps;
  await expect.poll(() => overlapping(operator)).toMatchObject([{ task: near.id, files: ["a.txt"] }]);
  expect(await overlapping(await operator.invite("Colleague"))).toEqual([]);

  await task.deliver();
  moving.commit({ "b.txt": "b\n" });
  const tip = moving.commit({ "a.txt": lines.replace("line 10", "upstream") });
  expect((await task.call("POST /standing")).standing).toMatchObject({
    behind: 2,
    conflicts: ["a.txt"],
    hasMoved: false,
  });
  const merging = await task.play(run("git fetch -q origin; git merge -q -X ours origin/main; touch stray"));
  const undo = (paths) => task.call("POST /undo", { body: { turn: merging.turn.number, paths } });
  await undo(["b.txt", "stray"]);
  expect((await task.deliver()).changes.preview.map(({ path }) => path)).toEqual(["a.txt"]);
  expect(git(moving.url, "merge-base", "main", branchOf(task))).toBe(tip);

  moving.commit({ "c.txt": "c\n" }, branchOf(task));
  expect(await task.call("POST /standing")).toMatchObject({
    standing: { behind: 0 },
    delivery: { status: "outdated" },
  });
});

test("each repository with changes gets the branch, and a submodule stays a pointer", async () => {
  const [app, library, vendored] = ["app", "library", "vendored"].map(
    (name) => new Remote({ "a.txt": "a\n" }, { name }),
  );
  pin(app, "vendor", vendored);
  const name = await slipway.publish([app, library, vendored], { setup: "git submodule update --init" });
  const task = await DrivenTask.run(slipway, name, [run("echo b | tee b.txt ../library/b.txt vendor/b.txt")]);
  expect((await task.deliver()).delivery.problem.message).toContain("inside the submodule vendor");
  expect((await slipway.cli("task", "apply", task.id, "-C", library.clone())).stderr).toContain(
    "app, library, vendored",
  );

  const { delivery } = await task.deliver({ leaveOut: ["vendor/b.txt"] });
  expect(delivery.repositories.map((each) => each.name)).toEqual(["app", "library"]);
  expect([filesOn(task, app), filesOn(task, library)]).toEqual([
    [".gitmodules", "a.txt", "b.txt", "vendor"],
    ["a.txt", "b.txt"],
  ]);
  expect(git(app.url, "rev-parse", `${branchOf(task)}:vendor`)).toBe(git(vendored.url, "rev-parse", "main"));
});

test("a delivery never takes back a submodule that the base or a colleague has moved or added", async () => {
  const [app, vendored] = ["app", "vendored"].map((name) => new Remote({ "a.txt": "a\n" }, { name }));
  pin(app, "vendor", vendored);
  const task = await DrivenTask.run(slipway, await slipway.publish(app), [run("echo 1 > one")]);
  const tip = vendored.commit({ "a.txt": "b\n" });
  for (const name of ["vendor", "extra"]) pin(app, name, vendored);
  const merged = await task.play(run("git fetch -q origin; git merge -q origin/main"));
  expect(merged.task.changes.preview.map(({ path }) => path)).toEqual(["one"]);
  await task.deliver();

  const colleague = app.clone(branchOf(task));
  git(colleague, "update-index", "--add", "--cacheinfo", `160000,${tip},theirs`);
  git(colleague, "commit", "--message", "Add a submodule");
  git(colleague, "push");
  expect((await task.deliver()).delivery.status).toBe("delivered");
  expect(git(app.url, "diff", "--name-only", "main", branchOf(task))).toBe("one\ntheirs");
});
