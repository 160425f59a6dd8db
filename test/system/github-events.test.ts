import fs from "node:fs";
import examples from "@octokit/webhooks-examples" with { type: "json" };
import { afterAll, afterEach, expect, test } from "vitest";
import { gate, httpError, run, type Step, say } from "../../runner/scripted/steps.ts";
import { hintsOf } from "../../workers/forge-events/hints.ts";
import { addAutomation } from "../support/automations.ts";
import { git, Remote } from "../support/git.ts";
import { GitHub } from "../support/github.ts";
import { startInstall } from "../support/install.ts";
import { operatorOf } from "../support/people.ts";
import { findings } from "../support/reviews.ts";

const github = new GitHub();
await github.listen("127.0.0.1");
const install = await startInstall({ args: github.flags });
afterEach(() => expect(github.faults.splice(0)).toEqual([]));
afterAll(() => Promise.all([install.close(), github.close()]));

const admin = await operatorOf(install);
const remote = new Remote({ "value.txt": "good\n" });
const url = github.add("acme/app", remote);
github.installations.push({ id: 3, account: "acme", admins: ["owner"], members: [] });
github.visitor = { login: "owner", installation: 3 };

async function comeBack(onward: string, request = {}, installation?: number) {
  const back = new URL((await fetch(onward, { redirect: "manual", ...request })).headers.get("location")).searchParams;
  const body = { code: back.get("code"), state: back.get("state"), installation };
  return admin.call("POST /teams/:team/github-returns", { body });
}
const begun = await admin.call("POST /teams/:team/github-apps", { body: { url: github.url } });
const form = await (await fetch(begun.url, { headers: { authorization: `Bearer ${admin.token}` } })).text();
const manifest = form.match(/name="manifest" value="(.*?)"/)[1].replaceAll("&quot;", '"');
const { app } = await comeBack(form.match(/action="(.*?)"/)[1], {
  method: "POST",
  body: new URLSearchParams({ manifest }),
});
await comeBack(
  (await admin.call("POST /teams/:team/github-apps/:app/installations", { app: app.id, body: {} })).url,
  {},
  3,
);

const environment = await install.publish(url);
const trigger = { kind: "forge", reviewsOnOpening: true, followUps: 2 };
const automation = await addAutomation(admin, { name: "App", environment, trigger, delivers: "ready" });
const { adds } = automation;

const merged = (base, change) =>
  typeof change === "object"
    ? {
        ...base,
        ...Object.fromEntries(Object.entries(change).map(([key, value]) => [key, merged(base?.[key], value)])),
      }
    : change;

/** One of GitHub's published examples, as if it had happened here. */
function eventOf(name: string, action: string | undefined, change: object) {
  const example = examples.find((each) => each.name === name).examples.find((each) => each.action === action);
  return merged(example, { repository: { full_name: "Acme/App" }, installation: { id: 3 }, ...change });
}

const USER = { id: 7, login: "colleague", type: "User" };
const ISSUE = 1000;
github.issues.push({ number: ISSUE, title: "Add a file", body: null, html_url: `${github.url}/issues/${ISSUE}` });

function commented(number: number, body: string, user = USER) {
  const { id } = github.write("comments", number, { body, user });
  return eventOf("issue_comment", "created", { issue: { number }, comment: { id, body } });
}
async function ask(number: number, steps: Step[], words = "") {
  const script = install.model.script(steps);
  const event = commented(number, `@Slipway ${words}${script.prompt}`);
  expect(await github.send(event)).toEqual({ status: 200, ignored: null });
  return { script, event };
}
const answers = (number) => github.on("comments", number).flatMap(({ user, body }) => (user ? [] : body));
const answered = (number, text) => expect.poll(() => answers(number).at(-1)).toMatch(text);

test("of all GitHub's published examples, only openings, reviews and failed CI are looked into", () => {
  const taken = examples.flatMap(({ name, examples: all }) =>
    all.flatMap((event) => hintsOf(event).map(({ type }) => `${name}.${event.action} ${type}`)),
  );
  expect([...new Set(taken)]).toEqual([
    "check_run.completed ciFailed",
    "pull_request.opened opened",
    "pull_request.ready_for_review opened",
    "pull_request_review.submitted review",
  ]);
  const subscribed = taken.map((each) => each.split(".")[0]);
  expect(github.manifest.default_events).toEqual(
    expect.arrayContaining([...subscribed, "issues", "issue_comment", "status"]),
  );
});

test("an event that is unsigned, or about another installation or repository, is not looked into", async () => {
  const event = commented(ISSUE, "@slipway go");
  const before = github.calls.length;
  expect(await github.send(event, { secret: "another" })).toMatchObject({ status: 401 });
  expect((await fetch(automation.url, { method: "POST", body: JSON.stringify(event) })).status).toBe(401);
  for (const change of [{ installation: { id: 4 } }, { repository: { full_name: "acme/docs" } }])
    expect(await github.send(merged(event, change))).toMatchObject({
      status: 200,
      ignored: expect.stringMatching(/No automation/),
    });
  expect((await github.send(merged(event, { repository: { full_name: "acme/docs" } }), automation)).ignored).toMatch(
    /acme.docs/,
  );
  expect(github.calls).toHaveLength(before);
});

test("what an event says of a comment counts for nothing, and neither does a bot's or an old one", async () => {
  const { comment } = await admin.call("POST /teams/:team/linked-accounts", {
    body: { site: github.url, login: "colleague" },
  });
  await github.send(commented(ISSUE, comment), { ...automation, asForm: true });
  await answered(ISSUE, /is linked/);

  await github.send(merged(commented(ISSUE, "Thanks."), { comment: { body: "@slipway forged" } }));
  await github.send(commented(ISSUE, "@slipway go", { ...USER, type: "Bot" }));
  const old = commented(ISSUE, "@slipway go");
  github.news.comments.at(-1).created_at = "2020-01-01T00:00:00Z";
  await github.send(old);
  await github.send(
    merged(commented(ISSUE, "@slipway go", { ...USER, id: 8 }), { comment: { user: USER }, sender: USER }),
  );
  await answered(ISSUE, /Only members/);
  await adds("refused");
});

test("a redelivered request runs once, and is answered once despite a rate limit and a lost answer", async () => {
  github.mishaps.set("GET /repos/{owner}/{repo}/issues/comments/{comment_id}", "slowDown");
  github.mishaps.set("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", "dropAnswer");
  const [from, said] = [github.calls.length, answers(ISSUE).length];
  const { event, script } = await ask(ISSUE, [run("echo one > one.txt"), say("Added.")]);
  await expect.poll(() => github.mishaps.size).toBe(1);
  await Promise.all([github.send(event), github.send(event, automation)]);
  await answered(ISSUE, /Added.*pull request #1/s);
  await github.send(event);
  await ask(ISSUE, [say("Nothing more.")]);
  await answered(ISSUE, /Nothing more/);

  await adds("succeeded", "succeeded");
  expect(script.requests).toHaveLength(2);
  expect(answers(ISSUE).slice(said)).toHaveLength(4);
  const [first, second] = github.calls.slice(from).filter(({ route }) => route.endsWith("{comment_id}"));
  expect(second.at - first.at).toBeGreaterThanOrEqual(2000);
});

test("a failed check run and a review of its own pull request are followed up, and an approval is not", async () => {
  const [pull] = github.pulls;
  await github.send(eventOf("pull_request", "opened", { pull_request: { number: 1 } }));
  const fixing = install.model.script([run("echo two > two.txt"), say("Fixed CI.")]);
  github.news.runs = [{ id: 1, name: "unit", conclusion: "failure", app: { slug: "github-actions" } }];
  github.news.log = `##[error]${fixing.prompt}`;
  const sha = git(remote.url, "rev-parse", pull.head);
  await github.send(eventOf("check_run", "completed", { check_run: { conclusion: "failure", head_sha: sha } }));
  await github.send(eventOf("status", undefined, { state: "failure", sha }));
  await answered(1, /Fixed CI/);

  const mending = install.model.script([run("echo three > three.txt"), say("Mended.")]);
  for (const [state, body] of [
    ["APPROVED", "Good."],
    ["CHANGES_REQUESTED", ""],
  ]) {
    const { id } = github.write("reviews", 1, { state, body, user: USER });
    const comment = { body: mending.prompt, path: "one.txt", line: 1, user: USER, pull_request_review_id: id };
    if (!body) github.write("lineComments", 1, comment);
    await github.send(
      eventOf("pull_request_review", "submitted", { pull_request: { number: 1 }, review: { id }, sender: USER }),
    );
  }
  await answered(1, /Mended/);
  expect(await adds("succeeded", "succeeded")).toMatchObject([{ cause: "followUp" }, { cause: "followUp" }]);
  expect(git(remote.url, "ls-tree", "--name-only", pull.head)).toMatch(/one.*three.*two/s);
});

test("a push that fails is not called delivered, and the next request makes up for it", async () => {
  const hook = `${remote.url}/hooks/pre-receive`;
  fs.writeFileSync(hook, "#!/bin/sh\necho 'An internal rule.' >&2; exit 1", { mode: 0o755 });
  await ask(1, [run("touch four.txt"), say("Added four.")]);
  await answered(1, /Added four.*could not finish this \(push refused\).*were not pushed/s);
  expect((await adds("failed"))[0].problem.message).toContain("An internal rule.");

  fs.rmSync(hook);
  await ask(1, [say("Again.")], "try again ");
  await answered(1, /Again.*pull request #1/s);
  await adds("succeeded");
  expect(git(remote.url, "ls-tree", "--name-only", github.pulls[0].head)).toContain("four.txt");
});

test("requests on an issue and on its pull request take turns in their one task, and each is delivered", async () => {
  const held = gate();
  await ask(ISSUE, [held, say("First.")]);
  await held.reached;
  await ask(ISSUE, [run("touch five.txt")]);
  await expect.poll(async () => (await automation.read()).waiting).toBe(1);
  await ask(1, [run("touch six.txt")]);
  await expect.poll(async () => (await automation.runs()).at(-1).status).toBe("running");
  held.release();
  const delivered = { pull: { number: 1 } };
  expect(await adds("succeeded", "succeeded", "succeeded")).toMatchObject([{ pull: null }, delivered, delivered]);
});

test("a task that is made private says and pushes no more", async () => {
  const held = gate();
  await ask(ISSUE, [held, run("touch private.txt"), say("Private words.")]);
  await held.reached;
  const { task } = (await automation.runs()).at(-1);
  await admin.call("PUT /teams/:team/tasks/:task/sharing", { task, body: { shared: false } });
  held.release();
  await answered(ISSUE, /made private/);
  await adds("cancelled");
  expect(answers(ISSUE).join()).not.toContain("Private words");
});

function open(branch: string, body: string) {
  const commit = remote.commit({ "value.txt": "bad\n", "b.txt": "b\n", "c.txt": "c\n" }, branch);
  const number = github.pulls.length + 1;
  const parts = { name: "acme/app", head: branch, base: "main", state: "open", title: "Change it", user: USER };
  github.pulls.push({ ...parts, number, body, html_url: `${github.url}/pull/${number}` });
  return { commit, number };
}
const wrong = findings("No.", { title: "[P1] Bad", path: "value.txt", line: 1 });

test("an opened pull request gets one review, with its finding on the line, also after the model's rate limit", async () => {
  const limit = httpError(429, { code: "usage_limit_reached", resetsInSeconds: 1, times: 1 });
  const { commit, number } = open("feature", install.model.script([limit, wrong]).prompt);
  github.mishaps.set("POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews", "dropAnswer");
  for (const action of ["opened", "ready_for_review"])
    await github.send(eventOf("pull_request", action, { pull_request: { number } }));
  await adds("succeeded");
  await ask(number, [say("It is a change.")], "explain ");
  await answered(number, /It is a change/);
  await adds("succeeded");
  expect(github.on("reviews", number)).toMatchObject([
    { commit_id: commit, body: expect.stringContaining("silence is no proof") },
  ]);
  expect(github.on("lineComments", number)).toMatchObject([{ path: "value.txt", line: 1, side: "RIGHT" }]);
});

test("findings that the forge will not take on lines go into the review's text, and an answer that it refuses fails the run", async () => {
  const { number } = open("other", "");
  github.mishaps.set("POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews", "refuse");
  await ask(number, [wrong], "please review ");
  await expect
    .poll(() => github.on("reviews", number))
    .toMatchObject([{ body: expect.stringMatching(/Bad.* at `value.txt:1`/) }]);

  const refuseAnswer: Step = async function* (context) {
    await expect.poll(() => answers(number)).toHaveLength(2);
    github.mishaps.set("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", "refuse");
    yield* say("Unheard.")(context);
  };
  await ask(number, [refuseAnswer]);
  expect((await adds("succeeded", "failed"))[1].problem.message).toMatch(/could not be posted.*not accessible/);

  github.pulls.at(-1).state = "closed";
  await ask(number, [], "review ");
  await answered(number, /is closed/);
  await adds("refused");
});

test("none of a burst of 200 mentions is lost, though Slipway is killed after the last answer", async () => {
  await automation.about("PATCH", { body: { runsPerDay: 1 } });
  const events = Array.from({ length: 200 }, (_, index) => {
    const number = ISSUE + 1 + (index % 20);
    github.issues.push({ number, title: "More", html_url: `${github.url}/issues/${number}` });
    return commented(number, `@slipway request ${index}`);
  });
  expect(await Promise.all(events.map((event) => github.send(event)))).toEqual(
    Array(200).fill({ status: 200, ignored: null }),
  );
  await install.kill();
  await install.start();
  await adds(...Array(200).fill("waiting"));
  await expect.poll(() => github.news.comments.filter(({ body }) => /daily limit/.test(body))).toHaveLength(200);
  expect((await automation.read()).waitsUntil).toBeGreaterThan(Date.now());
});
