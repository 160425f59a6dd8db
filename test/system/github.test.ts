import { hash } from "node:crypto";
import { afterAll, afterEach, expect, test } from "vitest";
import { run } from "../../runner/scripted/steps.ts";
import { App, button, DESKTOP, expectText, field, item, PHONE, region } from "../e2e/app.ts";
import { inspect } from "../e2e/inspection.ts";
import { git, Remote } from "../support/git.ts";
import { GitHub } from "../support/github.ts";
import { operatorOf } from "../support/people.ts";
import { DrivenTask } from "../support/task.ts";

const github = new GitHub();
await github.listen("127.0.0.1");
const app = new App({ args: github.flags });
afterEach(() => expect(github.faults.splice(0)).toEqual([]));
afterAll(() => github.close());

const remote = new Remote({ "value.txt": "good\n", ".gitattributes": "*.bin filter=lfs -text\n" });
for (const branch of ["next", "older"]) remote.commit({}, branch);
const url = github.add("acme/app", remote);
for (const name of ["acme/docs", "acme/no-drafts", "rival/secret"]) github.add(name, new Remote({ "a.txt": "a\n" }));
github.installations.push(
  ...[1, 2].map((id) => ({ id, account: `other-${id}`, admins: [], members: ["owner"] })),
  { id: 3, account: "acme", admins: ["owner"], members: ["contractor"] },
  { id: 4, account: "rival", admins: ["rival"], members: [] },
);
let environment: string;

test("an admin registers an App and installs it without copying a key, and picks a repository through it", async () => {
  const page = await app.newDevice(DESKTOP, [github.url]);
  await page.goto(await app.install.newSignInUrl());
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Forges" }).click();
  await button(page, "Register a GitHub App").click();
  await field(page, "Address").fill(github.url);
  await field(page, "Organisation").fill("acme");
  await page.getByRole("checkbox", { name: /Offer it to every team/ }).check();
  await inspect(page, "forge-register");
  github.visitor = { login: "owner", installation: 3 };
  await button(page, "Continue to GitHub").click();
  await button(page.getByRole("dialog", { name: /^Install/ }), "Continue to GitHub").click();
  await item(page, `${github.host}/acme`).waitFor();
  await inspect(page, "forges");
  expect(github.manifest).toMatchObject({ public: true, default_permissions: { contents: "write" } });

  await page.goto("/environments/-/new");
  const offered = (list) => page.locator(`datalist#${list} option`).evaluateAll((all) => all.map(({ value }) => value));
  await expect
    .poll(() => offered("repositories"))
    .toEqual([url, ...["docs", "no-drafts"].map((name) => `${github.url}/acme/${name}.git`)]);
  await field(page, "Git URL").fill(url);
  await button(page, "Branch and more repositories").click();
  await expect.poll(() => offered("branches")).toEqual(["main", "next", "older"]);
  environment = await app.install.publish(url, { checks: ["grep -q good value.txt"] });
});

test("a team can use only an installation that it has proved to be its own", async () => {
  const operator = await operatorOf(app.install);
  const other = await operator.found("Another team");
  const [shared] = (await other.call("GET /teams/:team/forges", {})).apps;
  async function claim(login, body, installation, finisher = other) {
    github.visitor = { login, installation };
    const { url: onward } = await other.call("POST /teams/:team/github-apps/:app/installations", {
      app: shared.id,
      body,
    });
    const back = new URL((await fetch(onward, { redirect: "manual" })).headers.get("location")).searchParams;
    return finisher.call("POST /teams/:team/github-returns", {
      body: { code: back.get("code"), state: back.get("state"), installation },
    });
  }

  await expect(claim("rival", {}, 3)).rejects.toThrow("no such installation");
  await expect(claim("contractor", { account: "acme" })).rejects.toThrow("no such installation");
  await expect(claim("rival", {}, 4, operator)).rejects.toThrow("in another team");
  expect((await claim("rival", { account: "Rival" })).forge).toMatchObject({ account: "rival" });
  expect(await other.call("GET /teams/:team/forge-branches", { query: { url } })).toEqual({ branches: [] });
  const foreign = await app.install.createEnvironment(`${github.url}/rival/secret.git`);
  expect((await app.install.build(foreign)).problem.code).toBe("repository_unreachable");
});

test("a lost answer and a double tap make one pull request, and a rate limit or a refusal is named", async () => {
  const task = await DrivenTask.run(app.install, environment, [
    run("head -c 2000000 /dev/zero > model.bin; git push origin HEAD:sneaked"),
  ]);
  expect(task.script.outputs[0]).toContain("can only be fetched");
  github.mishaps.set("GET /repos/{owner}/{repo}/pulls", "rateLimit");
  const limited = (await task.deliver()).delivery;
  expect(limited).toMatchObject({
    status: "failed",
    problem: { code: "too_many_requests", hint: "Try again in 10 min." },
  });

  github.mishaps.set("POST /repos/{owner}/{repo}/pulls", "dropAnswer");
  const [{ delivery }] = await Promise.all([
    task.deliver({ pullRequest: "draft" }),
    task.deliver({ pullRequest: "draft" }),
  ]);
  expect(github.pulls).toMatchObject([
    { head: `slipway/${task.id}`, base: "main", draft: true, body: expect.stringMatching(/Checks passed/) },
  ]);
  expect(delivery).toMatchObject({
    status: "delivered",
    repositories: [{ commit: limited.repositories[0].commit, pull: { state: "draft" } }],
  });
  const oid = hash("sha256", Buffer.alloc(2_000_000));
  expect(git(remote.url, "show", `slipway/${task.id}:model.bin`)).toContain(oid);
  expect(hash("sha256", github.objects.get(oid))).toBe(oid);

  await task.edit("value.txt", () => "good, by hand\n");
  expect((await task.deliver({ pullRequest: "ready" })).pull.state).toBe("open");
  expect(github.pulls).toMatchObject([{ draft: false, body: expect.stringMatching(/Checks are stale/) }]);

  remote.commit({ "theirs.txt": "t\n" }, `slipway/${task.id}`);
  await task.call("GET /pulls");
  expect((await task.call("GET")).delivery.status).toBe("outdated");
  await task.play(run("echo bad > value.txt; touch notes.txt"));
  await task.deliver({ leaveOut: ["notes.txt"] });
  expect(github.pulls[0].body).toContain("Checks failed");

  const plain = await DrivenTask.run(app.install, await app.install.publish(`${github.url}/acme/no-drafts.git`), [
    run("touch b"),
  ]);
  expect((await plain.deliver({ pullRequest: "draft" })).delivery.problem.message).toContain(
    "Draft pull requests are not supported",
  );
  await plain.deliver();
  expect(github.pulls[1].body).toContain("Unverified");
});

test("with a token, a task shows its pull request, CI and comments, each one click from a follow-up", async () => {
  const { install } = app;
  const token = github.token({ login: "owner", mayWrite: true });
  await install.output("forge", "disconnect", `${github.host}/acme`, "--yes");
  expect(
    (await install.launch(["forge", "connect", "github", "--url", github.url], { input: token }).outcome).status,
  ).toBe(0);
  const [fix, reply] = [install.model.script([run("touch fixed")]), install.model.script([run("touch answered")])];
  const result = (id, name, conclusion) => ({
    id,
    name,
    conclusion,
    app: { slug: "github-actions" },
    html_url: `${github.url}/runs/${id}`,
  });
  Object.assign(github.news, {
    runs: [result(1, "lint", "success"), result(2, "docs", null), result(3, "unit", "failure")],
    statuses: [{ context: "coverage", state: "success", description: "91%", target_url: "javascript:alert(1)" }],
    reviews: [
      { user: { login: "colleague" }, state: "CHANGES_REQUESTED", body: "", submitted_at: "2026-01-01T00:00:00Z" },
    ],
    lineComments: [
      {
        user: { login: "colleague" },
        body: `<b>${reply.prompt}</b>`,
        path: "value.txt",
        line: 1,
        created_at: "2026-01-02T00:00:00Z",
      },
    ],
    log: `2026-01-01T00:00:00.0Z ${fix.prompt}\n2026-01-01T00:00:01.0Z ##[error]It failed.\nCleaning up\n`,
  });

  const task = await DrivenTask.run(install, environment, [run("echo good news > value.txt")]);
  const page = await app.open(`/tasks/${task.id}?panel=changes`);
  await button(page, "Deliver").click();
  await field(page, "Title").fill("Tell the good news");
  await inspect(page, "deliver-pull");
  await button(page, "Push").click();
  const delivery = region(page, "Delivery");
  await expectText(
    delivery,
    /Delivered.*app #3 Tell the good news Open.*1 of 4 CI results failed.*asked for changes.*value\.txt:1<b>/,
  );
  expect(await delivery.getByRole("link", { name: "coverage" }).count()).toBe(0);
  await inspect(page, "pull-request");
  const phone = await app.open(`/tasks/${task.id}?panel=changes`, PHONE);
  await button(phone, "Send to Codex").waitFor();
  await inspect(phone, "pull-request");

  await button(delivery, "Have Codex fix it").click();
  await button(phone, "Send to Codex").tap();
  expect((await task.ended(3)).task.changes.preview.map(({ path }) => path)).toEqual([
    "answered",
    "fixed",
    "value.txt",
  ]);
  await expectText(delivery, "The task and its branch differ");
});
