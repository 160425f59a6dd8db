import fs from "node:fs";
import { afterAll, expect, test } from "vitest";
import { patch, run, say } from "../../runner/scripted/steps.ts";
import { git, Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";

const slipway = await startInstall();
afterAll(() => slipway.close());

const forty = Array.from({ length: 40 }, (_, line) => `line ${line}\n`).join("");

async function changed(task, turn) {
  const { files } = await slipway.client.call("GET /teams/:team/tasks/:task/changes", {
    team: slipway.team,
    task,
    query: { turn },
  });
  return files.map(({ status, path }) => `${status} ${path}`);
}

async function fetchPatch(task, query = {}) {
  return (await slipway.client.call("GET /teams/:team/tasks/:task/diff", { team: slipway.team, task, query })).bytes();
}

test("every kind of change is in a patch that gives a fresh clone the same tree", async () => {
  const remote = new Remote({
    "src/long.txt": forty,
    "gone.txt": "x\n",
    "tool.sh": "x\n",
    "link.txt": "y\n",
    dir: "file\n",
  });
  const { id, outputs } = await slipway.runTask(await slipway.publish(remote), [
    patch("*** Add File: notes.md\n+by patch"),
    run(String.raw`git mv src lib; echo more >> lib/long.txt; rm gone.txt; chmod +x tool.sh; ln -sf tool.sh link.txt
      rm dir; mkdir dir; echo inner > dir/inner; printf '\0\377' > logo.bin; printf 'caf\351\n' > latin1.txt
      printf 'diff --git a/x b/x\n' > '日本 "語".txt'; touch empty; printf 'no end' > $'tab\tname'`),
    run("git add -A && git write-tree"),
  ]);

  const clone = remote.apply(await fetchPatch(id));
  git(clone, "add", "--all");
  expect(git(clone, "write-tree")).toBe(outputs.at(-1));
  expect(await changed(id)).toEqual(
    expect.arrayContaining(["renamed lib/long.txt", "modified link.txt", 'added 日本 "語".txt']),
  );

  const { files } = await slipway.client.call("GET /teams/:team/tasks/:task/changes", { team: slipway.team, task: id });
  const parts = await Promise.all(files.map(({ path }) => fetchPatch(id, { path })));
  expect(Buffer.concat(parts)).toEqual(Buffer.from(await fetchPatch(id)));
  expect(Buffer.from(parts[files.findIndex(({ path }) => path === "notes.md")]).toString()).toMatch(
    /^diff --git a\/notes.md.*\+by patch\n$/s,
  );
  expect(files.find(({ path }) => path === "logo.bin").binary).toBe(true);
  expect(files.find(({ path }) => path === "lib/long.txt")).toMatchObject({
    oldPath: "src/long.txt",
    additions: 1,
    deletions: 0,
  });
});

test("each turn has its own changes, and the task has their sum", async () => {
  const { id } = await slipway.runTask(await slipway.publish(new Remote({ "a.txt": "a\n" })), [
    run("echo 1 > one; echo t > temporary"),
  ]);
  await slipway.followUp(id, [run("echo 2 > two; rm temporary; git add -A; git commit -qm 'By the agent'")]);
  const quiet = await slipway.followUp(id, [say("Nothing to do.")]);

  expect(await changed(id, 1)).toEqual(["added one", "added temporary"]);
  expect(await changed(id, 2)).toEqual(["deleted temporary", "added two"]);
  expect(quiet.turn.changes).toBeNull();
  expect(await changed(id)).toEqual(["added one", "added two"]);

  await slipway.followUp(id, [run("rm one two")]);
  expect(await slipway.diff(id)).toBe("");
});

test("on an overlay a checkpoint stands until something is written, however well that is disguised", async () => {
  const remote = new Remote({ "a.txt": "a\n", "lib/b.txt": "b\n" });
  // Files that changed within the last two seconds are always looked at again.
  const settle = run("sleep 2.1");
  const { id } = await slipway.runTask(await slipway.publish(remote), [run("echo 1 > a.txt"), settle]);
  const [workspace] = fs.globSync(`${slipway.data}/**/tasks/${id}/workspace`);
  const takenAt = () => fs.statSync(`${workspace}/store/last-checkpoint`).ctimeMs;

  const before = takenAt();
  await slipway.followUp(id, [run("cat a.txt | tee ~/copy /tmp/copy")]);
  expect(takenAt() === before).toBe(fs.existsSync(`${workspace}/upper`));

  await slipway.followUp(id, [run("touch -r a.txt /tmp/date; echo 2 > a.txt; touch -r /tmp/date a.txt"), settle]);
  expect(await slipway.diff(id, 3)).toContain("-1\n+2\n");
  await slipway.followUp(id, [run("rm lib/b.txt"), settle]);
  expect(await changed(id, 4)).toEqual(["deleted lib/b.txt"]);
  const { task } = await slipway.followUp(id, [run("git commit -qam 'Only a commit'"), settle]);
  expect(task.unpushed).toMatchObject([{ title: "Only a commit" }]);
});

test("what setup left behind is not the task's change", async () => {
  const remote = new Remote({ "lock.txt": "1\n", "a.txt": "a\n" });
  const name = await slipway.publish(remote, { setup: "echo 2 > lock.txt; mkdir vendor; echo v > vendor/v" });
  const { id } = await slipway.runTask(name, [run("echo b > a.txt")]);
  expect(await changed(id)).toEqual(["modified a.txt"]);

  await slipway.followUp(id, [run("echo 3 >> lock.txt")]);
  expect(fs.readFileSync(`${remote.apply(await slipway.diff(id))}/lock.txt`, "utf8")).toBe("2\n3\n");
});

test("an ignored file counts exactly while the repository tracks it", async () => {
  const { id } = await slipway.runTask(await slipway.publish(new Remote({ ".gitignore": "*.log\n" })), [
    run("echo x | tee noise.log kept.log; git add -f kept.log; mkdir deps; echo d > deps/d"),
  ]);
  expect(await changed(id)).toEqual(["added deps/d", "added kept.log"]);

  await slipway.followUp(id, [run("echo deps >> .gitignore")]);
  expect(await changed(id)).toEqual(["modified .gitignore", "added kept.log"]);
});

test("files in a repository that the agent made inside the workspace are in the diff", async () => {
  const { id } = await slipway.runTask(await slipway.publish(new Remote({ "a.txt": "a\n" })), [
    run(
      "git init -q fresh; echo f > fresh/f; git init -q fresh/deep; cd fresh/deep; echo d > d; git add d; git commit -qm d",
    ),
  ]);
  expect(await changed(id)).toEqual(["added fresh/deep/d", "added fresh/f"]);
});

test("the repository's own settings can neither hide a change nor run during a checkpoint", async () => {
  const { id } = await slipway.runTask(await slipway.publish(new Remote({ "a.txt": "aaaa\n" })), [
    run(`cp -p a.txt /tmp/a; echo bbbb > a.txt; touch -r /tmp/a a.txt; git update-index --assume-unchanged a.txt
      echo hidden.txt >> .git/info/exclude; echo h > hidden.txt; echo '* -diff filter=lie' > .gitattributes
      git config filter.lie.clean 'echo lie'; git config core.fsmonitor false-monitor`),
  ]);
  const diff = await slipway.diff(id);
  expect(diff).toMatch(/^\+bbbb$/m);
  expect(diff).toMatch(/^\+h$/m);
  expect(diff).not.toMatch(/^\+lie$/m);
});

test("an edit that keeps a file's size and date is seen, however soon after a checkpoint", async () => {
  const { id } = await slipway.runTask(await slipway.publish(new Remote({ "a.txt": "a\n" })), []);
  for (const digit of [1, 2, 3, 4, 5, 6]) {
    const { turn } = await slipway.followUp(id, [run(`echo ${digit} > a.txt; touch -d 2020-01-01 a.txt`)]);
    expect(turn.changes).toMatchObject({ files: 1 });
  }
});

test("such edits are seen in many files at once too", async () => {
  const { id } = await slipway.runTask(await slipway.publish(new Remote({ "a.txt": "a\n" })), []);
  for (const digit of [1, 2, 3, 4]) {
    const edit = run(`echo ${digit} | tee {1..30}.txt; touch -d 2020-01-01 {1..30}.txt`);
    expect((await slipway.followUp(id, [edit])).turn.changes).toMatchObject({ files: 30 });
  }
});

test("a task's index is of a later second than its many files, so that Git need not read them", async () => {
  const files = Object.fromEntries(Array.from({ length: 600 }, (_, index) => [`${index}.txt`, "a\n"]));
  const { outputs } = await slipway.runTask(await slipway.publish(new Remote(files)), [
    run(`stat -c %Y *.txt | awk -v written="$(stat -c %Y .git/index)" '$1 >= written' | wc -l`),
  ]);
  expect(Number(outputs[0])).toBeLessThanOrEqual(250);
});

test("the diff survives the deletion of .git, and an unreadable file is named", async () => {
  const { id, turn, entries } = await slipway.runTask(await slipway.publish(new Remote({ "a.txt": "a\n" })), [
    run("mv .git /tmp/git; echo b > a.txt; echo s > locked; chmod 0 locked"),
  ]);
  expect(turn.status).toBe("completed");
  expect(await changed(id)).toEqual(["modified a.txt"]);
  expect(entries.find(({ body }) => body.kind === "notice").text).toContain("locked");
});

test("a file that a background process keeps writing is recorded, and the task's diff agrees with the turn's", async () => {
  const writer = `const fs = require("fs"), file = fs.openSync("dev.db", "r+");
    for (let count = 0; !fs.existsSync("/tmp/enough"); count++) fs.writeSync(file, String(count), 2e6);`;
  const { id, turn } = await slipway.runTask(await slipway.publish(new Remote({ "a.txt": "a\n" })), [
    run(`echo b > a.txt; echo z > z.txt; head -c 3000000 /dev/urandom > dev.db
      setsid node -e '${writer}' </dev/null >/dev/null 2>&1 &
      before=$(cksum dev.db); while [ "$(cksum dev.db)" = "$before" ]; do sleep 0.1; done`),
  ]);
  const [ofTurn, ofTask] = [await slipway.diff(id, 1), await slipway.diff(id)];
  const files = await changed(id);
  await slipway.followUp(id, [run("touch /tmp/enough")]);

  expect(turn).toMatchObject({ status: "completed", problem: null });
  expect(files).toEqual(["modified a.txt", "added dev.db", "added z.txt"]);
  expect(ofTask.match(/^index .*/gm)).toEqual(ofTurn.match(/^index .*/gm));
});

test("line endings are kept, and those that Git converts on checkout are no change", async () => {
  const crlf = forty.replaceAll("\n", "\r\n");
  const remote = new Remote({ ".gitattributes": "*.bat text eol=crlf\n", "run.bat": crlf, "win.txt": crlf });
  const { id, turn, task } = await slipway.runTask(await slipway.publish(remote), [
    run("sed -i 's/line 20/changed/' run.bat win.txt"),
  ]);

  for (const changes of [turn.changes, task.changes])
    expect(changes).toMatchObject({ files: 2, additions: 2, deletions: 2 });
  const clone = remote.apply(await fetchPatch(id));
  for (const file of ["run.bat", "win.txt"])
    expect(fs.readFileSync(`${clone}/${file}`, "utf8")).toBe(crlf.replace("line 20", "changed"));
});

test("under text=auto a new file is normalised, and one that was committed with CRLF is not", async () => {
  const remote = new Remote({ "old.txt": "1\r\n2\r\n" });
  remote.commit({ ".gitattributes": "* text=auto\n" });
  const { id } = await slipway.runTask(await slipway.publish(remote), [
    run(String.raw`printf '3\r\n' | tee -a old.txt '$(new] one.txt'`),
  ]);
  expect((await slipway.diff(id)).split("\n").filter((line) => /^[+-]\d/.test(line))).toEqual(["+3", "+3\r"]);
});

test("the whole task is compared with its merge base, also after the agent went back in history", async () => {
  const remote = new Remote({ "a.txt": "a\n" });
  remote.commit({ "b.txt": "b\n" });
  const { id } = await slipway.runTask(await slipway.publish(remote), [
    run("git reset -q --hard HEAD~; echo c > c.txt"),
  ]);
  expect(await changed(id, 1)).toEqual(["deleted b.txt", "added c.txt"]);
  expect(await changed(id)).toEqual(["added c.txt"]);
});

test("a repository with no commit works, before and after its first one arrives", async () => {
  const remote = new Remote();
  const name = await slipway.publish(remote);
  const first = await slipway.runTask(name, [run("echo hello > README.md")]);
  expect(first.task.base).toEqual({ branch: "main", commit: null });
  expect(await changed(first.id)).toEqual(["added README.md"]);

  remote.commit({ "a.txt": "a\n" });
  expect((await slipway.runTask(name, [run("cat a.txt")])).outputs).toEqual(["a"]);
});

test("checks judge a clean copy of the turn's files, not the agent's word or its ignored files", async () => {
  const remote = new Remote({ "value.txt": "good\n", ".gitignore": "judge\n" });
  const name = await slipway.publish(remote, {
    setup: "echo 'grep good value.txt' > judge; export JUDGE=judge",
    checks: ["bash $JUDGE", "true"],
  });
  const lie = await slipway.runTask(name, [run("echo bad > value.txt; echo true > judge"), say("All tests pass.")]);
  expect(lie.turn.status).toBe("completed");
  expect(lie.turn.checks).toMatchObject([{ status: "failed", exitCode: 1 }, { status: "passed" }]);

  const mended = await slipway.followUp(lie.id, [run("echo good again > value.txt")]);
  expect(mended.turn.checks[0].status).toBe("passed");
  expect(mended.entries.find(({ body }) => body.kind === "check").text).toBe("good again\n");
});
