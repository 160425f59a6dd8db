import { randomUUID } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { DAY } from "../../protocol/limits.ts";
import { hang, run, type Step, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { startGitServer } from "../support/git-server.ts";
import { MODEL_KEY, startInstall } from "../support/install.ts";
import { Journal } from "../support/journal.ts";
import { bearer, PlainSocket } from "../support/knock.ts";
import { type Colleague, operatorOf, signUp } from "../support/people.ts";
import { descendantsOf } from "../support/processes.ts";
import { changeStored, filesWith, tablesWith } from "../support/stored.ts";
import { readZip } from "../support/zip.ts";

const gitServer = await startGitServer();
const install = await startInstall({ args: gitServer.flags });
afterAll(async () => {
  await install.close();
  gitServer.close();
});

const operator = await operatorOf(install);
const owner = await operator.found("Second team");
const { team } = owner;
const member = await owner.invite("Member");
await owner.call("PUT /teams/:team/connections", {
  body: { kind: "responses", baseUrl: install.model.url, apiKey: MODEL_KEY },
});

const environment = "app";
const TASK = "/teams/:team/tasks/:task";
const isRunning = (command: string) => descendantsOf(install.program.pid).some((each) => each.command === command);

/** What only the second team has: in its repository, in a workspace, in an attachment, and in an answer. */
const [committed, written, attached, said] = Array.from({ length: 4 }, () => randomUUID());

async function startBuild(by: Colleague, text: string): Promise<Journal<{ endedAt: number | null }>> {
  const draft = { repositories: [{ url: gitServer.serve(new Remote({ "a.txt": text })) }] };
  await by.call("POST /teams/:team/environments", { body: { name: environment, draft } });
  const { id: build } = await by.call("POST /teams/:team/environments/:environment/builds", { environment });
  return new Journal(by.client.url("GET /teams/:team/builds/:build/socket", { team: by.team, build }), by.token);
}

async function succeeded(build: Journal<{ endedAt: number | null }>): Promise<string> {
  const { head } = await build.until(({ head }) => head.endedAt);
  build.close();
  expect(head.problem).toBeNull();
  return head.id;
}

async function finished(steps: Step[], options = {}): Promise<string> {
  const body = { environment, prompt: install.model.script(steps).prompt, ...options };
  const { id } = await member.call("POST /teams/:team/tasks", { body });
  expect((await member.until(id, ({ status }) => status === "idle")).head.outcome).toBe("completed");
  return id;
}

const build = await succeeded(await startBuild(owner, committed));
await owner.call("POST /teams/:team/environments/:environment/publish", { environment });
const upload = { query: { name: "notes.txt" }, bytes: Buffer.from(attached) };
const attachment = (await member.call("POST /teams/:team/uploads", upload)).id;
const [task, stale] = await Promise.all([
  finished([run(`echo ${written} > b.txt`), say(said)], { attachments: [attachment] }),
  finished([say("Long ago.")], { shared: true }),
]);

test("the install's runner serves a team that the operator created, and one that signed up only once vouched for", async () => {
  const { runners } = await owner.call("GET /teams/:team/runners");
  expect(runners).toMatchObject([{ lent: true, connected: true }]);

  await operator.call("PUT /operator/sign-up", { body: { mode: "open" } });
  const newcomer = await (await signUp(install, "Newcomer")).found("Signed up");
  expect(await newcomer.call("GET /teams/:team/runners")).toEqual({ runners: [] });
  const waiting = await startBuild(newcomer, "theirs");
  const { head } = await waiting.until(({ entries }) => entries.some(({ text }) => /no runner/i.test(text)));
  expect(head.status).toBe("queued");
  await operator.call("PATCH /operator/teams/:id", { id: newcomer.team, body: { vouched: true } });
  await succeeded(waiting);
  const drain = { runner: runners[0].id, body: { drain: { seconds: 0 } } };
  await expect(newcomer.call("PATCH /teams/:team/runners/:runner", drain)).rejects.toMatchObject({ code: "forbidden" });
});

test("the export has all of the team's work, a private task too, and neither its key nor another team", async () => {
  const archive = Buffer.from(await (await owner.call("GET /teams/:team/export")).arrayBuffer());
  const files = readZip(archive);
  expect(JSON.parse(String(files["team.json"]))).toMatchObject({
    name: "Second team",
    members: [{ id: owner.id }, { id: member.id }],
    connections: [{ baseUrl: install.model.url }],
    environments: [{ name: environment }],
  });
  expect(JSON.parse(String(files[`tasks/${task}/task.json`]))).toMatchObject({ shared: false });
  for (const name of ["entries.jsonl", "transcript.md"]) expect(String(files[`tasks/${task}/${name}`])).toContain(said);
  expect(String(files[`tasks/${task}/${attachment}`])).toBe(attached);
  expect(String(files["audit.csv"])).toContain("environmentPublished");
  expect(Object.keys(files)).toEqual(expect.arrayContaining(["usage.csv", `builds/${build}/log.jsonl`]));
  expect(archive.includes(`+${written}`)).toBe(true);
  for (const text of [MODEL_KEY, "sealedKey", "Newcomer", operator.team]) expect(archive.includes(text)).toBe(false);
});

test("a retention period deletes the tasks that have been idle for longer", async () => {
  await install.stop();
  const then = Date.now() - 3 * DAY;
  const ageState = `update records set value = json_set(value, '$.task.updatedAt', ${then}) where value ->> '$.task.id' = '${stale}'`;
  expect(changeStored(install, "records", ageState)).toBe(1);
  expect(changeStored(install, "task_index", `update task_index set updatedAt = ${then} where id = '${stale}'`)).toBe(
    1,
  );
  await install.start();

  const listed = async () => (await member.call("GET /teams/:team/tasks")).tasks.map(({ id }) => id);
  expect(await listed()).toEqual([task, stale]);
  await owner.call("PATCH /teams/:team", { body: { retentionDays: 2 } });
  await expect.poll(listed).toEqual([task]);
  await expect(member.call(`GET ${TASK}`, { task: stale })).rejects.toMatchObject({ code: "not_found" });
});

test("deleting a team shuts its people out, ends its work, and leaves nothing on the edge or the runner", async () => {
  const { id: person } = await owner.call("POST /teams/:team/service-accounts", { body: { name: "Service" } });
  await Promise.all([owner.invitation(), member.newToken("read"), member.call("POST /teams/:team/uploads", upload)]);
  const { prompt } = install.model.script([run("sleep 7501", { yieldMs: 100 }), hang()]);
  await member.call(`POST ${TASK}/messages`, { task, body: { prompt } });
  await expect.poll(() => isRunning("sleep 7501")).toBe(true);
  using socket = new PlainSocket(member.client.url(`GET ${TASK}/socket`, { team, task }), bearer(member.token));
  await socket.hears();
  const [ids, contents] = [
    [team, task, stale, build, person],
    [committed, written, attached, said],
  ];
  const traces = () => [
    ...tablesWith(install, [...ids, ...contents]),
    ...filesWith(install.data, contents),
    ...filesWith(`${install.data}/runner`, ids),
  ];
  await expect.poll(traces).toEqual(expect.arrayContaining(["teams", "entries", "task_index", "_mf_objects"]));

  const remove = (name: string) => owner.call("DELETE /teams/:team", { query: { name } });
  await expect(remove("Another name")).rejects.toMatchObject({ code: "invalid_request" });
  await remove("Second team");
  await socket.closed;
  expect(await member.call("GET /account")).toMatchObject({ teams: [] });
  await expect.poll(() => isRunning("sleep 7501")).toBe(false);
  const teamIds = async () => (await operator.call("GET /operator/teams")).teams.map(({ id }) => id);
  await expect.poll(teamIds).not.toContain(team);
  await expect.poll(traces, { interval: 300 }).toEqual([]);
  expect(await teamIds()).toContain(operator.team);
});
