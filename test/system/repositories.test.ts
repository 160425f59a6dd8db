import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { afterAll, expect, test } from "vitest";
import { run } from "../../runner/scripted/steps.ts";
import { git, pin, Remote } from "../support/git.ts";
import { startGitServer } from "../support/git-server.ts";
import { startInstall } from "../support/install.ts";
import { scratchDirectory, scratchFile } from "../support/scratch.ts";
import { filesWith } from "../support/stored.ts";

/** Serves remotes as plain files, which Git calls its dumb protocol. */
const served = [];
const server = http.createServer(({ url }, response) => {
  const file = new URL(url, "http://host").pathname;
  const remote = served.find((candidate) => file.startsWith(`${candidate.url}/`));
  if (remote && file.endsWith("/info/refs")) git(remote.url, "update-server-info");
  if (remote && fs.existsSync(file)) response.end(fs.readFileSync(file));
  else response.writeHead(404).end();
});
await once(server.listen(0, "127.0.0.1"), "listening");
const host = `127.0.0.1:${server.address().port}`;

function overHttp(remote) {
  served.push(remote);
  return `http://${host}${remote.url}`;
}

const forge = await startGitServer();
forge.credentials = "me:forge-token";

const slipway = await startInstall({ args: ["--allow-private", host, ...forge.flags] });
afterAll(async () => {
  await slipway.close();
  server.close();
  forge.close();
});

const INITIALISE = "git submodule update --init --recursive";

/** An app with the submodule `lib`, which has the submodule `deep` by a relative address. */
function nestedRemotes() {
  const deep = new Remote({ "d.txt": "d1\n" }, { name: "deep" });
  const lib = new Remote({ "l.txt": "l1\n", "gone.txt": "g\n", "kept.log": "k\n" }, { name: "lib" });
  const app = new Remote({ "a.txt": "a\n", ".gitignore": "*.log\n" });
  pin(lib, "deep", deep, `../../${deep.url.split("/").slice(-2).join("/")}`);
  pin(app, "lib", lib);
  return { app, lib, deep };
}

const pathsIn = (changes) => changes.preview.map(({ status, path }) => `${status} ${path}`);

test("a local repository and its local submodules can be fetched, and their host paths stay hidden", async () => {
  const { app, lib } = nestedRemotes();
  const name = await slipway.publish(app, { setup: `git fetch origin; ${INITIALISE}; git submodule sync --recursive` });
  const { outputs, task } = await slipway.runTask(name, [
    run("cat lib/l.txt lib/deep/d.txt; git status --short"),
    run(`git fetch -q && git -C lib fetch -q && ls -d ${app.url} ${lib.url} 2>/dev/null | wc -l`),
    run("git push -q origin HEAD:other 2>/dev/null || echo read-only"),
  ]);
  expect(outputs).toEqual(["l1\nd1", "0", "read-only"]);
  expect(task.changes).toBeNull();
});

test("a remote repository's .gitmodules cannot make the runner read a local one", async () => {
  const { app } = nestedRemotes();
  const setup = `ls /slipway/remotes .git/modules || true; git -c protocol.file.allow=always submodule update --init`;
  const { status, log } = await slipway.build(await slipway.createEnvironment(overHttp(app), { setup }));
  expect(status).toBe("failed");
  expect(log).toMatch(/lib\.git' does not exist/);
  expect(log).not.toContain("Fetching the submodule");
});

test.each([
  ["local", (remote) => remote.url],
  ["http", overHttp],
])("a task and its checks get the commit to which the branch has moved a %s submodule", async (_kind, addressOf) => {
  const [app, lib] = [new Remote({ "a.txt": "a\n" }), new Remote({ "l.txt": "l1\n" }, { name: "lib" })];
  pin(app, "lib", lib, addressOf(lib));
  const name = await slipway.publish(addressOf(app), { setup: INITIALISE, checks: ["grep l2 lib/l.txt"] });
  lib.commit({ "l.txt": "l2\n" });
  pin(app, "lib", lib, addressOf(lib));

  const { outputs, task, turn } = await slipway.runTask(name, [
    run("cat lib/l.txt; git status --short; echo b > a.txt"),
  ]);
  expect(outputs).toEqual(["l2"]);
  expect(pathsIn(task.changes)).toEqual(["modified a.txt"]);
  expect(turn.checks[0].status).toBe("passed");
});

test.each([
  ["setup", INITIALISE, "true"],
  ["the agent", "", INITIALISE],
])("edits in submodules that %s initialised are in the diff and reach the checks", async (_who, setup, first) => {
  const { app } = nestedRemotes();
  const name = await slipway.publish(app, { setup, checks: ["grep l2 lib/l.txt && grep d2 lib/deep/d.txt"] });
  const { id, turn, task } = await slipway.runTask(name, [
    run(first),
    run(
      "cd lib; echo l2 > l.txt; echo d2 > deep/d.txt; echo k2 > kept.log; echo n | tee new.txt noise.log; rm gone.txt",
    ),
  ]);
  const expected = [
    "modified lib/deep/d.txt",
    "deleted lib/gone.txt",
    "modified lib/kept.log",
    "modified lib/l.txt",
    "added lib/new.txt",
  ];
  expect([pathsIn(turn.changes), pathsIn(task.changes)]).toEqual([expected, expected]);
  expect(turn.checks[0].status).toBe("passed");

  const clone = scratchDirectory();
  git(clone, "-c", "protocol.file.allow=always", "clone", "--recursive", app.url, ".");
  git(clone, "apply", scratchFile("task.patch", await slipway.diff(id)));
  expect(fs.readFileSync(`${clone}/lib/deep/d.txt`, "utf8")).toBe("d2\n");

  const emptied = await slipway.followUp(id, [run("git submodule deinit --force lib")]);
  expect(emptied.task.changes).toBeNull();
});

test("files that setup committed stay when the branch moves", async () => {
  const remote = new Remote({ "a.txt": "a\n" });
  const name = await slipway.publish(remote, { setup: "echo x > made.cfg; git add -A; git commit -qm Setup" });
  const commit = remote.commit({ "b.txt": "b\n" });
  const { outputs, task } = await slipway.runTask(name, [run("git rev-parse HEAD; cat made.cfg b.txt")]);
  expect(outputs).toEqual([`${commit}\nx\nb`]);
  expect(task.changes).toBeNull();
});

test("new commits win wherever setup changed, added or removed the same path", async () => {
  const remote = new Remote({ both: "1\n", old: "o\n", example: "e\n", dropped: "d\n" });
  const setup =
    "echo s | tee both new dropped; mkdir made; echo 1 > made/x; git add made; git mv example own; git rm old";
  const name = await slipway.publish(remote, { setup });
  remote.commit({ both: "2\n", made: "file\n", new: "theirs\n" });
  const clone = remote.clone();
  git(clone, "rm", "old", "dropped");
  git(clone, "commit", "--message", "Remove files");
  git(clone, "push");

  const { outputs } = await slipway.runTask(name, [run("ls | xargs; cat both made new; git status --short")]);
  expect(outputs).toEqual(["both made new own\n2\nfile\ntheirs\nR  example -> own"]);
});

test("a task starts on a branch that has taken another's name as its folder", async () => {
  const remote = new Remote({ "a.txt": "a\n" }, { defaultBranch: "release" });
  const name = await slipway.publish(remote);
  git(remote.url, "branch", "--move", "release", "release/1.0");
  const { outputs } = await slipway.runTask(name, [run("git status --short --branch")], "release/1.0");
  expect(outputs).toEqual(["## release/1.0...origin/release/1.0"]);
});

test("a task on another branch sees the default branch and the tags as they are now", async () => {
  const remote = new Remote({ "a.txt": "a\n" });
  const name = await slipway.publish(remote, { setup: "git tag by-setup" });
  git(remote.url, "tag", "v2", remote.commit({ "b.txt": "b\n" }));
  remote.commit({ "topic.txt": "t\n" }, "topic");
  const look = run("git diff --name-only origin/main...HEAD; git diff --name-only main...HEAD; git tag");
  expect((await slipway.runTask(name, [look], "topic")).outputs).toEqual(["topic.txt\ntopic.txt\nby-setup\nv2"]);
});

test("a private repository and its private submodule are fetched with a token that no sandbox has", async () => {
  const [app, lib] = [new Remote({ "a.txt": "a\n" }), new Remote({ "l.txt": "l\n" }, { name: "lib" })];
  pin(app, "lib", lib, `../..${new URL(forge.serve(lib)).pathname}`);
  const name = await slipway.createEnvironment(forge.serve(app), { taskNetwork: "off" });
  expect((await slipway.build(name)).problem.hint).toContain(`save a repository token for ${forge.host}`);
  await slipway.launch(["secret", "token", forge.host, "--env", name], { input: forge.credentials }).outcome;
  await slipway.republish(name);
  const { id, outputs } = await slipway.runTask(name, [run("cat lib/l.txt")]);
  expect(outputs).toEqual(["l"]);

  const tip = app.commit({ "a.txt": "b\n" });
  git(app.url, "update-ref", "refs/pull/1/head", app.commit({ "a.txt": "c\n" }, "topic"));
  git(app.url, "branch", "--delete", "--force", "topic");
  const { outputs: later } = await slipway.followUp(id, [
    run(
      "git fetch --quiet && git rev-parse origin/main && git fetch --quiet origin pull/1/head && git show FETCH_HEAD:a.txt",
    ),
    run("git push origin HEAD:other"),
  ]);
  expect(later).toEqual([`${tip}\nc`, expect.stringContaining("can only be fetched")]);
  expect(filesWith(slipway.data, ["forge-token"])).toEqual([]);

  await slipway.about(name, "PUT /values", {
    body: { values: [{ kind: "repository", name: forge.host, value: "expired" }] },
  });
  expect((await slipway.runTask(name, [])).turn.problem.message).toContain("did not accept the repository token");
});

test("several repositories each follow their branch, and have their own part of the diff, the checks and a fork", async () => {
  const [app, lib] = [new Remote({ "a.txt": "a\n" }), new Remote({ "l.txt": "main\n" }, { name: "lib" })];
  lib.commit({ "l.txt": "next\n" }, "next");
  const repositories = [{ url: app.url }, { url: lib.url, branch: "next" }];
  const name = await slipway.publish([], { repositories, checks: ["grep -q edited ../lib/l.txt"] });
  lib.commit({ "l.txt": "moved\n" }, "next");
  const { id, outputs, turn } = await slipway.runTask(name, [
    run("cat ../lib/l.txt; echo b > a.txt; echo edited > ../lib/l.txt"),
  ]);
  expect([outputs[0], ...pathsIn(turn.changes), turn.checks[0].status]).toEqual([
    "moved",
    "modified a.txt",
    "modified ../lib/l.txt",
    "passed",
  ]);
  expect(git(app.apply(await slipway.diff(id)), "status", "--short")).toBe("M a.txt");
  expect(git(lib.apply(await slipway.output("task", "diff", id, "--repo", "lib"), "next"), "status", "--short")).toBe(
    "M l.txt",
  );

  const fork = await slipway.client.call("POST /teams/:team/tasks/:task/forks", {
    team: slipway.team,
    task: id,
    body: {},
  });
  expect((await slipway.followUp(fork.id, [run("cat a.txt ../lib/l.txt")])).outputs).toEqual(["b\nedited"]);
});

test("an environment without a repository has a plain folder, whose changes are recorded", async () => {
  const name = await slipway.publish([], { setup: "echo 1,2 > data.csv" });
  const { outputs, task } = await slipway.runTask(name, [run("pwd; ls -A; echo 3 > report.md")]);
  expect([outputs[0], ...pathsIn(task.changes)]).toEqual(["/workspace/files\ndata.csv", "added report.md"]);
  expect((await slipway.runTask(name, [], "main")).turn.problem.message).toContain("has no repository");
});
