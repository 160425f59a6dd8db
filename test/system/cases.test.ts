import { afterAll, expect, test } from "vitest";
import type { CaseRun } from "../../protocol/cases.ts";
import { limits } from "../../protocol/limits.ts";
import { gate, hang, httpError, run, say } from "../../runner/scripted/steps.ts";
import { Suite } from "../support/cases.ts";
import { git, Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { operatorOf } from "../support/people.ts";
import { tablesWith } from "../support/stored.ts";
import { DrivenTask } from "../support/task.ts";
import { readZip } from "../support/zip.ts";

const install = await startInstall();
afterAll(() => install.close());
const admin = await operatorOf(install);
const member = await admin.invite("Member");

const skill = (name: string) => ({
  [`.agents/skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: The way of ${name}.\n---\nHeed ${name}.\n`,
});
const FILES = { "v.txt": "first\n", "lib/a.txt": "a\n", ...skill("alpha"), ...skill("beta") };
const newSuite = async (draft = {}) => Suite.of(install, await install.publish(new Remote(FILES), draft));

const rowsOf = ({ results }: CaseRun) => results.map(({ name, status, change }) => `${name} ${status} ${change}`);
const inbox = async () => (await admin.call("GET /teams/:team/inbox")).items.filter(({ task }) => task.caseRun);
const audited = async (text: string) =>
  (await admin.call("GET /teams/:team/audit", { query: { text } })).entries.map((entry) => entry.action);
const readTask = (task: string) => admin.call("GET /teams/:team/tasks/:task", { task });
const exported = async () => readZip(Buffer.from(await (await admin.call("GET /teams/:team/export")).arrayBuffer()));

test("a private task becomes a case with its commit, prompt, attachment and checks, which outlives the task", async () => {
  const remote = new Remote(FILES);
  const environment = await install.publish(remote, { checks: ["test -e v.txt"] });
  const commit = git(remote.url, "rev-parse", "main");
  const upload = await admin.call("POST /teams/:team/uploads", {
    query: { name: "n.txt" },
    bytes: Buffer.from("note"),
  });
  const steps = [run("cat ../v.txt /slipway/given/attachments/*/n.txt > seen"), say("Done.")];
  const own = { attachments: [upload.id], directory: "lib", ownChecks: ["grep -z first.note lib/seen"] };
  const task = await DrivenTask.run(install, environment, steps, own);
  await task.play(say("A follow-up is no part of it."));

  const asMember = member.call("POST /teams/:team/tasks/:task/cases", { task: task.id, body: { sharesPrompt: true } });
  await expect(asMember).rejects.toMatchObject({ code: "not_found" });
  const unconfirmed = await install.cli("case", "save", task.id);
  expect(unconfirmed).toMatchObject({ status: 2, stderr: expect.stringContaining("the team's, and so do n.txt") });
  const saved = JSON.parse(await install.output("case", "save", task.id, "--yes", "--name", "汉 <b>", "--json"));
  const checks = ["test -e v.txt", ...own.ownChecks];
  expect(saved).toMatchObject({ branch: "main", commit, prompt: task.script.prompt, directory: "lib", checks });
  const address = { environment, case: saved.id };
  expect(await member.call("GET /teams/:team/environments/:environment/cases/:case", address)).toEqual(saved);
  for (const route of ["PATCH", "DELETE"].map(
    (method) => `${method} /teams/:team/environments/:environment/cases/:case`,
  ))
    await expect(member.call(route, { ...address, body: {} })).rejects.toMatchObject({ code: "forbidden" });

  await task.call("DELETE");
  remote.commit({ "v.txt": "second\n" });
  const table = await install.output("case", "run", "--env", environment);
  expect(table).toMatch(/汉 <b> +passed +new +[\d.]+ s +[\d,]+ +[0-9a-f]+\n\n1 of 1 passed, 1 new/);

  const archive = await exported();
  const folder = `cases/${(await install.environment(environment)).id}`;
  expect(JSON.parse(String(archive[`${folder}/${saved.id}/case.json`]))).toMatchObject({ commit, checks });
  expect(String(archive[`${folder}/${saved.id}/${upload.id}`])).toBe("note");
  expect(JSON.parse(String(archive[`${folder}/runs/1.json`]))).toMatchObject({ status: "passed" });

  await install.output("env", "delete", environment, "--yes");
  const left = await exported();
  expect(Object.keys(left).filter((name) => /^(cases|tasks)\//.test(name))).toEqual([]);
});

test("a run on an unpublished build is a table against the last run, and leaves no standby and no inbox entry", async () => {
  const suite = await newSuite({ variables: { ON: "old" } });
  const { environment } = suite;
  await expect(suite.source.call("POST /cases", { body: {} })).rejects.toThrow("a case needs one to judge it");
  await expect(suite.start()).rejects.toThrow("has no case");
  await suite.add("steady", "test -e made", [run("touch made"), say("Done.")]);
  await suite.add("mended", "test $ON = new");
  await suite.add("broken", "test $ON = old");
  await suite.add("edited", "false");
  expect(rowsOf(await suite.run())).toEqual([
    "mended failed new",
    "edited failed new",
    "steady passed new",
    "broken passed new",
  ]);

  await install.output("case", "update", "edited", "--env", environment, "--check", "true");
  await install.output("case", "update", "steady", "--env", environment, "--name", "renamed");
  await suite.about("PATCH", { body: { checks: ["false"] } });
  const build = await suite.build({ ON: "new" });
  const asMember = member.call("POST /teams/:team/environments/:environment/case-runs", {
    environment,
    body: { build },
  });
  await expect(asMember).rejects.toThrow("never published");
  await expect(suite.start({ model: "unheard-of" })).rejects.toThrow("does not list");
  const { status, stdout } = await install.cli("case", "run", "--env", environment, "--build", "2", "--json");
  const second: CaseRun = JSON.parse(stdout);
  expect(status).toBe(1);
  expect(rowsOf(second)).toEqual([
    "broken failed regressed",
    "mended passed fixed",
    "renamed passed same",
    "edited passed new",
  ]);
  expect(second).toMatchObject({
    against: { number: 1, build: 1 },
    counts: { regressed: 1, fixed: 1, same: 1, new: 1 },
  });

  const [{ task, tokens, problem, before }] = second.results;
  const detail = await readTask(task);
  expect(detail).toMatchObject({ build, shared: true, archived: true, caseRun: 2, changes: null, verdict: "failed" });
  expect(detail.checks).toMatchObject([{ command: "test $ON = old" }]);
  expect(tokens).toBe(detail.turns[0].usage.inputTokens + detail.turns[0].usage.outputTokens);
  expect([problem.message, before.status]).toEqual(["A check failed: test $ON = old", "passed"]);
  const { standby, published } = await suite.about("GET");
  expect([published.number, standby.build]).toEqual([1, published.id]);
  expect(await inbox()).toEqual([]);
});

test("a run's model, effort and skill set reach Codex", async () => {
  const references = [{ kind: "skill", name: "alpha", path: ".agents/skills/alpha/SKILL.md" }];
  const suite = await Suite.of(install, await install.publish(new Remote(FILES)), { references });
  const { script } = await suite.add("one", "true");
  const { models } = (await suite.about("GET")).published;
  const { id: model, efforts } = models.findLast(({ isDefault }) => !isDefault);
  const offered = () => JSON.stringify(script.requests.at(-1).body).match(/(alpha|beta)(?=: \()|Heed \w+/g);

  await suite.run();
  expect(offered()).toEqual(["alpha", "beta", "Heed alpha"]);
  const flags = ["--env", suite.environment, "--model", model, "--effort", efforts[0], "--skills", "beta,gamma"];
  expect(await install.output("case", "run", ...flags)).toContain("one: The workspace has no skill named gamma.");
  expect(offered()).toEqual(["beta"]);
  expect(script.requests.at(-1).body).toMatchObject({ model, reasoning: { effort: efforts[0] } });
  await suite.run({ skills: [] });
  expect(offered()).toBeNull();
});

test("a few cases run at a time, a run can be cancelled, and one that waits goes on after a restart", async () => {
  const suite = await newSuite();
  const cases = [];
  for (let index = 0; index <= limits.casesAtOnce; index++)
    cases.push(await suite.add(`case ${index}`, "true", [hang()]));
  const first = await suite.start();
  await expect.poll(() => cases.map(({ script }) => script.requests.length)).toEqual([1, 1, 1, 0]);
  expect(await inbox()).toEqual([]);
  const cancel = { environment: suite.environment, run: first };
  await expect(
    member.call("POST /teams/:team/environments/:environment/case-runs/:run/cancel", cancel),
  ).rejects.toThrow("who started it");
  await install.output("case", "cancel", "--env", suite.environment);
  const { status, results } = await suite.ended(first);
  expect([status, ...results.map((result) => result.status)]).toEqual(Array(5).fill("cancelled"));
  expect(await readTask(results[0].task)).toMatchObject({ status: "idle", outcome: "interrupted" });
  expect(results[3].task).toBeNull();

  const [kept, ...others] = cases;
  for (const { id } of others) await suite.about("DELETE /cases/:case", { case: id });
  const [cutShort, waiting] = [await suite.start(), await suite.start()];
  await expect.poll(() => kept.script.requests.length).toBe(2);
  await suite.about("PATCH /cases/:case", {
    case: kept.id,
    body: { prompt: install.model.script([say("Done.")]).prompt },
  });
  await install.kill();
  await install.start();
  expect(await suite.ended(cutShort)).toMatchObject({ against: null, results: [{ problem: { code: "runner_lost" } }] });
  expect(rowsOf(await suite.ended(waiting))).toEqual(["case 0 passed new"]);
});

test("a person who joins a case's task changes neither its checks nor its verdict, and it alone outlives its run", async () => {
  const suite = await newSuite();
  const held = gate();
  await suite.add("joined", "test -e made", [held, say("Done.")]);
  const number = await suite.start();
  await held.reached;
  const [{ task }] = (await suite.read(number)).results;
  await admin.until(task, ({ base }) => base);
  const prompt = install.model.script([run("touch made"), say("Done.")]).prompt;
  for (const [route, input] of [
    ["PATCH /teams/:team/tasks/:task", { body: { ownChecks: ["true"] } }],
    ["PATCH /teams/:team/tasks/:task", { body: { checkRetries: 1 } }],
    ["PUT /teams/:team/tasks/:task/goal", { body: { objective: "Pass." } }],
    ["POST /teams/:team/tasks/:task/terminals", { body: {} }],
  ])
    await expect(admin.call(route, { task, ...input })).rejects.toThrow("a case that is being run");
  await admin.call("POST /teams/:team/tasks/:task/messages", { task, body: { prompt, mode: "steer" } });
  held.release();
  expect(await suite.ended(number)).toMatchObject({
    results: [{ problem: { message: "A check failed: test -e made" } }],
  });
  await admin.until(task, ({ changed }) => changed);
  await admin.call("PATCH /teams/:team/tasks/:task", { task, body: { archived: true } });

  const [{ task: untouched }] = (await suite.run()).results;
  await suite.run();
  await suite.add("endless", "true", [hang()]);
  const blocking = await suite.start();
  for (let more = 0; more < limits.keptCaseRuns; more++)
    await suite.about("POST /case-runs/:run/cancel", { run: await suite.start() });
  await suite.about("POST /case-runs/:run/cancel", { run: blocking });
  const oldest = async () => (await suite.about("GET /case-runs")).runs.slice(-2).map((each) => each.number);
  await expect.poll(oldest).toEqual([5, 3]);
  await expect(readTask(untouched)).rejects.toMatchObject({ code: "not_found" });
  expect(await readTask(task)).toMatchObject({ caseRun: 1 });
});

test("publishing waits for the cases unless it is overridden or a rollback", async () => {
  const suite = await newSuite();
  const { environment } = suite;
  const { id } = await suite.add("sound", 'test "$ON" != bad');
  await install.output("env", "publishing", environment, "after-cases");

  await suite.build({ ON: "good" });
  expect(await install.output("env", "publish", environment)).toMatch(/1 of 1 passed.*Published build 2/s);
  await suite.build({ ON: "bad" });
  const refused = await install.cli("env", "publish", environment);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('the case "sound" did not pass') });
  expect(await suite.published()).toBe(2);
  const { publication, results } = await suite.read(2);
  expect(publication).toBe("withheld");
  await expect.poll(async () => (await inbox()).map(({ task }) => task.id)).toEqual([results[0].task]);
  await suite.source.call("DELETE");
  await expect(suite.about("DELETE")).rejects.toThrow("tasks");
  await readTask((await suite.read(1)).results[0].task);

  await suite.about("PATCH /cases/:case", { case: id, body: { prompt: install.model.script([hang()]).prompt } });
  const { caseRun } = await suite.about("POST /publish");
  expect(await suite.about("POST /publish")).toMatchObject({ caseRun, published: { number: 2 } });
  expect(await audited(environment)).not.toContain("casesOverridden");
  await install.output("env", "publish", environment, "--override");
  expect(await suite.published()).toBe(3);
  expect(await audited(`${environment}: build 3`)).toEqual(["environmentPublished", "casesOverridden"]);
  expect(await suite.ended(caseRun)).toMatchObject({ status: "cancelled", publication: "withheld" });

  expect(await suite.about("POST /roll-back")).toMatchObject({ published: { number: 2 } });
  expect(await suite.about("POST /publish", { query: { build: 1 } })).toMatchObject({
    caseRun: null,
    published: { number: 1 },
  });
});

test("a build that waits keeps its snapshot, and is judged by the cases that there are when its turn comes", async () => {
  const suite = await newSuite();
  const first = await suite.add("first", "true", [hang()]);
  await suite.about("PUT /publishing", { body: { waitsForCases: true } });
  const ahead = await suite.start();
  await suite.build({ ON: "wanted" });
  const { caseRun } = await suite.about("POST /publish");
  await suite.build({ ON: "unwanted" });
  await suite.build({ ON: "newest" });
  const collected = async () =>
    (await suite.about("GET /builds")).builds.flatMap((each) => (each.snapshot ? [] : each.number));
  await expect.poll(collected).toEqual([3]);

  await suite.about("DELETE /cases/:case", { case: first.id });
  await suite.add("second", "test -e made", [
    run("touch made"),
    httpError(429, { code: "usage_limit_reached", resetsInSeconds: 1, times: 1 }),
    say("Done."),
  ]);
  await suite.about("POST /case-runs/:run/cancel", { run: ahead });
  expect(rowsOf(await suite.ended(caseRun))).toEqual(["second passed new"]);
  expect(await suite.published()).toBe(2);
});

test("a rebuild waits for the cases too", async () => {
  const remote = new Remote(FILES);
  const suite = await Suite.of(install, await install.publish(remote, { setup: "cp v.txt ~/built" }));
  await suite.add("sound", "! grep bad ~/built");
  await suite.about("PUT /publishing", { body: { waitsForCases: true } });

  expect((await install.cli("env", "rebuild", suite.environment)).stderr).toMatch(/passed: sound.*Published build 2/s);
  remote.commit({ "v.txt": "bad\n" });
  expect(await install.cli("env", "rebuild", suite.environment)).toMatchObject({ status: 1 });
  expect(await suite.read(2)).toMatchObject({ build: 3, publication: "withheld", counts: { regressed: 1 } });
  expect(await suite.published()).toBe(2);
});

test("a deleted team leaves nothing of its cases and their runs", async () => {
  const owner = await admin.found("Leaving");
  await admin.call("PATCH /operator/teams/:id", { id: owner.team, body: { vouched: true } });
  const [environment, name] = ["app", `case ${crypto.randomUUID()}`];
  await owner.call("POST /teams/:team/environments", { body: { name: environment, draft: { scriptedModel: true } } });
  const { id: build } = await owner.call("POST /teams/:team/environments/:environment/builds", { environment });
  await expect
    .poll(() => owner.call("GET /teams/:team/builds/:build", { build }))
    .toMatchObject({ status: "succeeded" });
  await owner.call("POST /teams/:team/environments/:environment/publish", { environment });
  const { id: task } = await owner.call("POST /teams/:team/tasks", {
    body: { environment, prompt: "Hi", shared: true },
  });
  await owner.call("POST /teams/:team/tasks/:task/cases", { task, body: { name, checks: ["sleep 600"] } });
  await owner.call("POST /teams/:team/environments/:environment/case-runs", { environment, body: {} });
  const traces = () => tablesWith(install, [name]);
  await expect.poll(traces).toEqual(expect.arrayContaining(["cases", "results", "task_index"]));

  await owner.call("DELETE /teams/:team", { query: { name: "Leaving" } });
  await expect.poll(traces).toEqual([]);
});
