import { hash } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { run, say } from "../../runner/scripted/steps.ts";
import { startGitea } from "../support/gitea.ts";
import { startInstall } from "../support/install.ts";
import { DrivenTask } from "../support/task.ts";

const gitea = await startGitea();
const slipway = await startInstall({ args: ["--allow-private", gitea.host, "--sleep-after", "1"] });
afterAll(() => Promise.all([slipway.close(), gitea[Symbol.asyncDispose]()]));

const owner = gitea.addUser("acme", "all");
const colleague = gitea.addUser("colleague", "all");
const bot = gitea.addUser("bot", "write:repository,read:issue,read:user");
const inApp = (token, route, body) => gitea.call(token, route.replace(" ", " /repos/acme/app"), body);
const write = (branch, path, content) =>
  inApp(colleague, `POST /contents/${path}`, { branch, content: Buffer.from(content).toString("base64") });

for (const name of ["app", "other", "third"]) {
  await gitea.call(owner, "POST /user/repos", { name, private: true, auto_init: true, default_branch: "main" });
  for (const user of ["bot", "colleague"])
    await gitea.call(owner, `PUT /repos/acme/${name}/collaborators/${user}`, { permission: "write" });
}
const MODEL = Buffer.alloc(2_000_000, "model");
await write("main", ".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n");
await write("main", "model.bin", MODEL);
await write("main", "value.txt", "good\n");

const url = `${gitea.url}/acme/app.git`;
const connect = (input) => slipway.launch(["forge", "connect", "gitea", "--url", gitea.url], { input }).outcome;
let environment: string;

test("a token connects Gitea, and environments pick and fetch private repositories through it", async () => {
  expect(await connect("not-a-token")).toMatchObject({ status: 1, stderr: expect.stringMatching(/refused/) });
  expect(await connect(`${bot}\n`)).toMatchObject({ status: 0, stdout: expect.stringMatching(/as bot/) });
  expect((await slipway.output("forge", "repos", gitea.host)).trim().split("\n")).toEqual(
    expect.arrayContaining([url, expect.stringMatching(/third/)]),
  );
  expect(await slipway.output("forge", "branches", url)).toBe("main\n");
  environment = await slipway.publish(url, { checks: ["grep -q good value.txt"] });
});

test("one pull request follows a task from a draft, through a colleague's commit and a review, to its merge", async () => {
  const task = await DrivenTask.run(slipway, environment, [run("echo bad > value.txt"), say("All tests pass.")]);
  const branch = `slipway/${task.id}`;
  expect(await slipway.output("task", "deliver", task.id, "--draft", "--title", "Change it")).toContain(
    "Pull request 1 (draft)",
  );
  const draft = await inApp(owner, "GET /pulls/1");
  expect(draft).toMatchObject({
    draft: true,
    title: "WIP: Change it",
    body: expect.stringMatching(/Checks failed.*exit 1.*passed before the task/s),
  });
  for (const part of [task.script.prompt, `/tasks/${task.id}`]) expect(draft.body).toContain(part);
  await inApp(owner, "PATCH /pulls/1", { body: `A word from the owner.\n\n${draft.body}` });

  await task.until(({ awake }) => !awake);
  const { commit } = await write(branch, "human.txt", "hello\n");
  expect((await task.play(run("cat human.txt; echo good again > value.txt"))).outputs).toEqual(["hello"]);
  const { delivery } = await task.deliver({ pullRequest: "ready" });
  const [{ commit: tip }] = delivery.repositories;
  expect((await inApp(owner, `GET /git/commits/${tip}`)).parents[0].sha).toBe(commit.sha);
  expect(await inApp(owner, "GET /pulls?state=all")).toMatchObject([
    { draft: false, title: "Change it", body: expect.stringMatching(/^A word from the owner.*Checks passed/s) },
  ]);

  await expect.poll(async () => (await inApp(owner, "GET /pulls/1")).head.sha).toBe(tip);
  for (const [context, state] of [
    ["lint", "success"],
    ["docs", "pending"],
    ["unit", "failure"],
  ])
    await inApp(owner, `POST /statuses/${tip}`, { context, state, description: `${context} says so` });
  const comments = [{ path: "value.txt", new_position: 1, body: "Why again?" }];
  await inApp(colleague, "POST /pulls/1/reviews", { event: "REQUEST_CHANGES", body: "Nearly.", comments });
  await inApp(colleague, "POST /issues/1/comments", { body: "Thanks." });
  const shown = await slipway.output("task", "delivery", task.id);
  for (const line of [
    "Delivery: delivered",
    "CI failed: unit",
    "CI pending: docs",
    "CI passed: lint",
    "colleague (changesRequested): Nearly.",
    "colleague, value.txt:1: Why again?",
    "colleague: Thanks.",
  ])
    expect(shown).toContain(line);

  const merge = () => inApp(owner, "POST /pulls/1/merge", { Do: "squash", delete_branch_after_merge: true });
  await expect.poll(merge).toBe("");
  expect(await slipway.output("task", "delivery", task.id)).toMatch(/Delivery: delivered.*Pull request 1 \(merged\)/s);
  expect((await task.deliver()).pull).toMatchObject({ number: 1, state: "merged" });
});

test("a Git LFS file is worked on as its content, and delivered as a pointer with its object", async () => {
  const task = await DrivenTask.run(slipway, environment, [run("sha256sum model.bin; echo tuned >> model.bin")]);
  expect(task.script.outputs[0]).toContain(hash("sha256", MODEL));
  expect((await task.deliver()).delivery).toMatchObject({ status: "delivered", problem: null });

  const tuned = hash("sha256", Buffer.concat([MODEL, Buffer.from("tuned\n")]));
  const read = (kind) =>
    fetch(`${gitea.url}/api/v1/repos/acme/app/${kind}/model.bin?ref=slipway/${task.id}`, {
      headers: { authorization: `token ${owner}` },
    });
  expect(await (await read("raw")).text()).toContain(`oid sha256:${tuned}\nsize 2000006`);
  expect(hash("sha256", await (await read("media")).bytes())).toBe(tuned);

  await write(`slipway/${task.id}`, "theirs.bin", MODEL.subarray(5));
  const next = await task.play(run("sha256sum theirs.bin"));
  expect(next.outputs[0]).toContain(hash("sha256", MODEL.subarray(5)));
});
