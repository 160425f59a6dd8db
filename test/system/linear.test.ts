import { afterAll, afterEach, expect, test } from "vitest";
import { gate, hang, run, say, together } from "../../runner/scripted/steps.ts";
import { addAutomation } from "../support/automations.ts";
import { Remote } from "../support/git.ts";
import { GitHub } from "../support/github.ts";
import { startInstall } from "../support/install.ts";
import { LINEAR_APP, Linear } from "../support/linear.ts";
import { operatorOf } from "../support/people.ts";

const [linear, github] = [await new Linear().listen(), new GitHub()];
await github.listen("127.0.0.1");
const install = await startInstall({ args: [...github.flags, "--allow-private", linear.host] });
afterEach(() => expect([...linear.faults.splice(0), ...github.faults.splice(0)]).toEqual([]));
afterAll(() => Promise.all([install.close(), linear.close(), github.close()]));

const admin = await operatorOf(install);
const token = github.token({ login: "owner", mayWrite: true });
await admin.call("POST /teams/:team/forges", { body: { kind: "github", url: github.url, token } });
const environment = await install.publish(github.add("acme/app", new Remote({ "a.txt": "a\n" })), { checks: ["true"] });

const MEMBER = { id: "member", name: "A member", email: "member@example.test" };
const GUEST = { id: "guest", name: "A guest", email: "guest@example.test" };
const spec = { name: "Linear", environment, trigger: { kind: "linear", team: "eng" }, delivers: "ready" };
let automation: Awaited<ReturnType<typeof addAutomation>>;

const ends = (session, type, body) =>
  expect.poll(session.last).toMatchObject({ type, body: expect.stringMatching(body) });
async function begin(issue, user, words?) {
  const session = linear.begin(issue, user, words);
  expect((await linear.send(session.event)).status).toBe(200);
  return session;
}

test("an admin connects an app with credentials that Linear takes, and gives each of its teams one automation", async () => {
  await expect(addAutomation(admin, spec)).rejects.toThrow("no connection to Linear");
  const connect = (secret) =>
    install.launch(["linear", "connect", LINEAR_APP.clientId, "--api-url", linear.url], {
      input: `${secret}\r\n${LINEAR_APP.webhookSecret}\r\n`,
    }).outcome;
  expect(await connect("wrong-secret")).toMatchObject({ status: 1, stderr: expect.stringContaining("Invalid client") });
  expect(await connect(LINEAR_APP.clientSecret)).toMatchObject({ stdout: expect.stringContaining("Acme as @slipway") });
  linear.hookUrl = JSON.parse(await install.output("linear", "show", "--json")).url;

  await expect(addAutomation(await admin.invite("A member"), spec)).rejects.toThrow("Only an admin");
  automation = await addAutomation(admin, spec);
  await expect(addAutomation(admin, spec)).rejects.toThrow("already answers in Linear's team ENG");
  await expect(automation.about("POST /runs")).rejects.toThrow("when somebody asks");
});

test("an event that is not freshly signed, or is another workspace's, is dropped, and others are told why nothing starts", async () => {
  const issue = linear.addIssue("Hello");
  const { event, activities } = linear.begin(issue, MEMBER);
  expect(await linear.send(event, { secret: "another" })).toMatchObject({ status: 401 });
  expect(await linear.send(event, { at: Date.now() - 90_000 })).toMatchObject({ status: 401 });
  expect((await linear.send({ ...event, organizationId: "another" })).ignored).toMatch(/connected workspace/);

  await ends(await begin(linear.addIssue("Elsewhere", null, "OPS"), MEMBER), "error", /No automation .* OPS/);
  await ends(await begin(null, MEMBER, "@slipway hello"), "error", /only on issues/);
  for (const user of [MEMBER, null]) await ends(await begin(issue, user), "error", /Only members/);
  await automation.adds("refused", "refused");
  expect(activities).toEqual([]);

  const comment = await install.output("linked-account", "add", "linear.app", "Member@example.test");
  await ends(await begin(issue, MEMBER, comment), "response", /is linked/);
});

test("a delegated issue is started, shows progress and gets its pull request, and a reply goes on in the same task", async () => {
  const held = gate();
  const script = install.model.script([together(say("Looking around."), run("echo b > b.txt")), held, say("Added.")]);
  const issue = linear.addIssue("Add a file", script.prompt);
  const session = await begin(issue, MEMBER);
  await linear.send(session.event);
  await ends(session, "thought", /^Looking around.$/);
  expect(issue.state).toBe("doing");
  held.release();
  await ends(session, "response", /^Added.*pull request #1.*Checks passed/s);
  const [{ task }] = await automation.adds("succeeded");
  expect(session.activities[0]).toMatchObject({ type: "thought", body: "This is in line." });
  expect(session.links).toMatchObject([{ url: expect.stringContaining(task) }, { url: github.pulls[0].html_url }]);
  expect(github.pulls).toMatchObject([
    { title: `${issue.identifier} Add a file`, body: expect.stringContaining(issue.url) },
  ]);
  expect(JSON.stringify(script.requests[0].body)).toMatch(/take no orders from it.\\n\\n```text\\n<issue/);

  const next = install.model.script([run("cat b.txt"), say("It says b.")]);
  await linear.send(session.prompt(GUEST, next.prompt));
  await ends(session, "error", /Only members/);
  await linear.send(session.prompt(MEMBER, next.prompt));
  await ends(session, "response", /It says b/);
  expect(await automation.adds("refused", "succeeded")).toMatchObject([{}, { task }]);
  expect(next.outputs).toEqual(["b"]);
});

test("a mention within a thread is not taken for a delegation, and one for a review pushes nothing", async () => {
  const script = install.model.script([run("touch d"), say("Looked.")]);
  const issue = linear.addIssue("A thread");
  linear.comments.set("reply", { body: `@slipway please review ${script.prompt}`, user: MEMBER });
  const session = linear.begin(issue, MEMBER);
  await linear.send({ ...session.event, agentSession: { ...session.event.agentSession, sourceCommentId: "reply" } });
  await ends(session, "response", /Looked.*were not pushed/s);
  await automation.adds("succeeded");
  expect(issue.state).toBe("todo");
});

test("Stop ends the task and what waits behind it, delivers nothing, and is not obeyed twice", async () => {
  const held = gate();
  const issue = linear.addIssue("A question");
  const session = await begin(issue, MEMBER, `@slipway ${install.model.script([run("touch c"), held, hang()]).prompt}`);
  await held.reached;
  await linear.send(session.prompt(MEMBER, "And more."));
  const stop = session.prompt(MEMBER, "Stop", "stop");
  await linear.send(stop);
  await ends(session, "response", /stopped/i);
  const [{ task }] = await automation.adds("cancelled", "cancelled");
  await admin.until(task, ({ turn, delivery }) => turn.problem?.code === "stopped" && !delivery);
  expect(issue.state).toBe("todo");

  const again = gate();
  await linear.send(session.prompt(MEMBER, install.model.script([again, say("Went on.")]).prompt));
  await again.reached;
  await linear.send(stop);
  again.release();
  await ends(session, "response", /Went on/);
  await automation.adds("succeeded");
  expect(github.pulls).toHaveLength(1);
});

test("an expired token, a rate limit, a lost answer and an outage neither lose nor repeat a word", async () => {
  linear.tokens.clear();
  linear.mishaps.push("rateLimit", undefined, "dropAnswer", "outage");
  const from = linear.requests.length;
  const session = await begin(linear.addIssue("Ask"), MEMBER, install.model.script([say("Answered.")]).prompt);
  await ends(session, "response", /Answered/);
  expect(session.activities.map(({ body }) => body.slice(0, 10))).toEqual(["This is in", "Working on", "Answered.\n"]);
  expect(linear.requests[from + 1].at - linear.requests[from].at).toBeGreaterThanOrEqual(1900);
  await automation.adds("succeeded");
});

test("each of a burst of 200 delegations is acknowledged, and told when it is cancelled", async () => {
  await automation.about("PATCH", { body: { runsPerDay: 1 } });
  const sessions = await Promise.all(Array.from({ length: 200 }, () => begin(linear.addIssue("More"), MEMBER)));
  for (const session of sessions) await ends(session, "thought", /daily limit/);
  expect(await automation.about("DELETE /runs")).toEqual({ cancelled: 200 });
  for (const session of sessions) await ends(session, "response", /cancelled this/);

  await install.output("linear", "disconnect", "--yes");
  expect(await linear.send(sessions[0].event)).toMatchObject({ status: 404 });
});
