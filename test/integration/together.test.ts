import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { afterAll, expect, test } from "vitest";
import { call, gate, hang, run, type Step, say } from "../../runner/scripted/steps.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { bearer, PlainSocket } from "../support/knock.ts";
import { type Colleague, operatorOf } from "../support/people.ts";
import { descendantsOf } from "../support/processes.ts";
import { type Mailbox, startPushService } from "../support/push-service.ts";

const pushService = await startPushService();
const install = await startInstall(pushService.installOptions);
afterAll(async () => {
  await install.close();
  pushService.close();
});

const operator = await operatorOf(install);
const { team } = operator;
const [environment, author, colleague, admin] = await Promise.all([
  install.publish(new Remote({ "a.txt": "a\n" })),
  operator.invite("Author"),
  operator.invite("Colleague"),
  operator.invite("Admin", "admin"),
]);

const TASK = "/teams/:team/tasks/:task";
const ASKS_FIRST = { settings: { permissions: "read-only" } };
const escalate = (cmd: string): Step =>
  call("exec_command", { cmd, sandbox_permissions: "require_escalated", justification: "It must write." });
const codeOf = (promise: Promise<unknown>) => promise.then(String, ({ code }) => code);
const isRunning = (command: string) => descendantsOf(install.program.pid).some((each) => each.command === command);
const untilIdle = (person: Colleague, task: string) => person.until(task, ({ status }) => status === "idle");
const audited = async (query) => (await admin.call("GET /teams/:team/audit", { query })).entries;

async function start(person: Colleague, steps: Step[], options = {}): Promise<{ task: string; title: string }> {
  const body = { environment, prompt: install.model.script(steps).prompt, ...options };
  const { id, title } = await person.call("POST /teams/:team/tasks", { body });
  return { task: id, title };
}

async function approve(person: Colleague, task: string): Promise<void> {
  const { head } = await person.until(task, ({ requests }) => requests.length > 0);
  const answer = { task, request: head.requests[0].id, body: { choice: "accept" } };
  await person.call(`POST ${TASK}/requests/:request/answer`, answer);
}

async function open({ client, token }: Colleague, path: string, address = {}): Promise<PlainSocket> {
  const socket = new PlainSocket(client.url(`GET ${path}/socket`, { team, ...address }), bearer(token));
  expect(await socket.answer).toEqual({ status: 101 });
  return socket;
}

/** After a round trip, so that a socket that the edge closed at once does not pass for one that a revocation closed. */
async function expectOpen(sockets: PlainSocket[]): Promise<void> {
  await admin.call("GET /teams/:team/tasks");
  expect(sockets.map(({ isOpen }) => isOpen)).not.toContain(false);
}

async function mailboxOf(person: Colleague): Promise<Mailbox> {
  const [browser, mailbox] = [await person.browser(), pushService.newMailbox()];
  mailbox.serverKey = (await browser.call("GET /push/key", {})).publicKey;
  await browser.call("PUT /push/subscription", { body: mailbox.subscription });
  return mailbox;
}

/** The places in which a person comes across a task. */
async function sightings(person: Colleague, { task, title }): Promise<string[]> {
  const places = {
    list: person.call("GET /teams/:team/tasks", { query: { archived: "any" } }),
    filter: person.call("GET /teams/:team/tasks", { query: { title } }),
    search: person.call("GET /teams/:team/search", { query: { query: title } }),
    searchWithin: person.call("GET /teams/:team/search", { query: { query: "script", task } }),
    inbox: person.call("GET /teams/:team/inbox"),
    usage: person.call("GET /teams/:team/usage", { query: { by: "task" } }),
    usageCsv: person.call("GET /teams/:team/usage.csv").then((response) => response.text()),
  };
  const texts = (await Promise.all(Object.values(places))).map((each) => JSON.stringify(each));
  return Object.keys(places).filter((_, index) => texts[index].includes(task) || texts[index].includes(title));
}

const EVERYWHERE = ["list", "filter", "search", "searchWithin", "inbox", "usage", "usageCsv"];

const common = await start(author, [say("Done.")], { shared: true });
await untilIdle(author, common.task);

test("nothing tells a colleague or an admin of a private task, while a mention reaches them", async () => {
  const others = [colleague, admin];
  const [own, ...mailboxes] = await Promise.all([author, ...others].map(mailboxOf));
  const sockets = await Promise.all(others.map((person) => open(person, "/teams/:team")));
  const hidden = await start(author, [escalate("touch hidden-file"), say("A hidden answer.")], ASKS_FIRST);
  const { task } = hidden;
  await approve(author, task);
  await untilIdle(author, task);
  const mention = { task, body: { prompt: "Look.", mentions: [colleague.id] } };
  expect(await codeOf(author.call(`POST ${TASK}/messages`, mention))).toBe("wrong_state");
  expect(await codeOf(author.call(`PUT ${TASK}/assignee`, { task, body: { person: admin.id } }))).toBe("wrong_state");

  // This one comes later, so once it has arrived, whatever the private one set off has too.
  const shared = await start(author, [hang()], { shared: true, mentions: others.map(({ id }) => id) });
  await expect.poll(() => sightings(author, hidden), { interval: 500 }).toEqual(EVERYWHERE);
  await expect.poll(() => own.alerts.map(({ tag }) => tag)).toContain(task);
  const findAnswer = async (person) =>
    (await person.call("GET /teams/:team/search", { query: { query: "hidden answer" } })).hits;
  await expect.poll(() => findAnswer(author)).toHaveLength(1);
  for (const [index, person] of others.entries()) {
    await expect
      .poll(() => mailboxes[index].alerts)
      .toMatchObject([{ tag: shared.task, body: "You were mentioned\nAuthor" }]);
    using socket = sockets[index];
    await socket.hears(({ unread }) => unread?.includes(shared.task));
    expect(JSON.stringify(socket.messages)).not.toMatch(new RegExp(`${task}|${hidden.title}`));
    expect([await sightings(person, hidden), await findAnswer(person)]).toEqual([[], []]);
    expect(await person.call("GET /teams/:team/inbox")).toMatchObject({
      items: [{ task: { id: shared.task }, unread: true, call: { kind: "mentioned", by: { id: author.id } } }],
      counts: { answer: 0, failed: 0, mention: 1, review: 0 },
    });
    expect(await codeOf(person.call("GET /teams/:team/usage", { query: { task } }))).toBe("not_found");
    const behind = { task: shared.task, body: { after: task } };
    expect(await codeOf(person.call(`PATCH ${TASK}`, behind))).toBe("not_found");
  }
  await expect.poll(() => audited({ category: "approvals" })).toMatchObject([{ subject: "", task: null }]);
  expect(await codeOf(colleague.call(`DELETE ${TASK}`, shared))).toBe("forbidden");
  await admin.call(`DELETE ${TASK}`, shared);
});

test("a colleague joins a shared task, steers, approves and takes it over, and can then shut the others out", async () => {
  const busy = gate();
  const started = await start(author, [busy, run("true")], ASKS_FIRST);
  const { task } = started;
  await busy.reached;
  using list = await open(author, "/teams/:team");
  using watching = await open(author, TASK, { task });
  const share = (by: Colleague, shared: boolean) => by.call(`PUT ${TASK}/sharing`, { task, body: { shared } });
  await share(author, true);
  expect(await codeOf(share(admin, false))).toBe("forbidden");
  const present = async () => (await admin.call(`GET ${TASK}`, { task })).present.map(({ name }) => name).sort();
  {
    using _joined = await open(colleague, TASK, { task });
    await watching.hears(({ events }) => events?.[0].head?.present?.length === 2);
    expect(await present()).toEqual(["Author", "Colleague"]);
  }
  await expect.poll(present).toEqual(["Author"]);

  const steer = install.model.script([escalate("echo approved | tee b.txt"), say("Done.")]);
  await colleague.call(`POST ${TASK}/messages`, { task, body: { prompt: steer.prompt, mode: "steer" } });
  // This follows the steer over the runner's link, so the steer has arrived before the turn can end.
  await colleague.call(`GET ${TASK}/files`, { task, query: {} });
  busy.release();
  await approve(colleague, task);
  const { entries } = await untilIdle(author, task);
  expect(steer.outputs.at(-1)).toBe("approved");
  expect(entries.map(({ body }) => body).filter(({ kind }) => ["message", "request"].includes(kind))).toMatchObject([
    { action: "prompt", author: { name: "Author" } },
    { action: "steer", author: { name: "Colleague" } },
    { state: { status: "answered", by: { name: "Colleague" } } },
  ]);

  await author.call(`PUT ${TASK}/assignee`, { task, body: { person: admin.id } });
  const { items } = await admin.call("GET /teams/:team/inbox");
  expect(items[0]).toMatchObject({ task: { id: task }, kind: "mention", call: { kind: "assigned" } });
  await author.call(`POST ${TASK}/terminals`, { task, body: { command: "sleep 7101" } });
  await expect.poll(() => isRunning("sleep 7101")).toBe(true);
  expect(await colleague.call(`POST ${TASK}/take-over`, { task })).toMatchObject({ owner: { id: colleague.id } });
  await expect.poll(() => isRunning("sleep 7101")).toBe(false);
  const next = install.model.script([run("cat b.txt; git config user.name")]);
  await colleague.call(`POST ${TASK}/messages`, { task, body: { prompt: next.prompt } });
  await untilIdle(colleague, task);
  expect(next.outputs).toEqual(["approved\nColleague"]);

  await expect.poll(() => sightings(admin, started), { interval: 500 }).toEqual(EVERYWHERE);
  expect(await share(colleague, false)).toMatchObject({ shared: false, assignee: null });
  await Promise.all([watching.closed, list.hears(({ type, id }) => type === "deleted" && id === task)]);
  for (const person of [author, admin]) expect(await sightings(person, started)).toEqual([]);
  const deeds = async () => (await audited({})).filter((entry) => entry.task === task);
  await expect.poll(deeds).toMatchObject([
    { action: "taskUnshared", actor: { name: "Colleague" } },
    { action: "taskTakenOver", actor: { name: "Colleague" } },
    { action: "requestAnswered", actor: { name: "Colleague" }, subject: expect.stringContaining("echo approved") },
    { action: "taskShared", actor: { name: "Author" } },
  ]);
});

test("limiting an environment takes its tasks, builds and sockets from those who are not listed", async () => {
  const { task } = common;
  const limit = (members) =>
    admin.call("PUT /teams/:team/environments/:environment/access", { environment, body: { members } });
  const { published } = await install.environment(environment);
  await author.call(`PUT ${TASK}/assignee`, { task, body: { person: colleague.id } });
  expect(await sightings(colleague, common)).toContain("inbox");
  const sockets = await Promise.all([
    open(colleague, "/teams/:team"),
    open(colleague, TASK, { task }),
    open(colleague, "/teams/:team/builds/:build", { build: published.id }),
  ]);
  await expectOpen(sockets);
  await limit([author.id]);
  await Promise.all(sockets.map(({ closed }) => closed));

  using list = await open(colleague, "/teams/:team");
  expect(await list.hears()).toMatchObject({ type: "snapshot", tasks: [], unread: [] });
  expect(await sightings(colleague, common)).toEqual([]);
  expect(await colleague.call("GET /teams/:team/environments")).toEqual({ environments: [] });
  expect(await codeOf(start(colleague, []))).toBe("not_found");
  expect(await codeOf(start(author, [], { shared: true, mentions: [colleague.id] }))).toBe("forbidden");
  for (const person of [author, admin]) expect(await sightings(person, common)).toContain("list");
  await author.call(`PATCH ${TASK}`, { task, body: { title: "Renamed in private" } });
  await author.call("POST /teams/:team/groups", { body: { name: "Later" } });
  await list.hears(({ type }) => type === "outline");
  expect(JSON.stringify(list.messages)).not.toContain(task);

  await limit(null);
  expect(await sightings(colleague, common)).toContain("inbox");
});

const MEMBER = "/teams/:team/members/:person";
const REVOCATIONS = {
  "removing a member": ({ id }) => admin.call(`DELETE ${MEMBER}`, { person: id }),
  "lowering a role": ({ id }) => admin.call(`PATCH ${MEMBER}`, { person: id, body: { role: "viewer" } }),
  "revoking a token": (person, { id }) => person.call("DELETE /account/credentials/:credential", { credential: id }),
};

test.each([
  { deed: "removing a member", seconds: 7200, mayStillRead: false, turn: "failed" },
  { deed: "lowering a role", seconds: 7300, mayStillRead: true, turn: "failed" },
  { deed: "revoking a token", seconds: 7400, mayStillRead: false, turn: "completed" },
])("$deed ends the sockets, terminals and turn that rest on it, and no others", async (story) => {
  const { task } = common;
  const person = await operator.invite("Leaver");
  const token = await person.newToken("work");
  const leaver = person.using(token);
  const [foreground, background, bystanders] = [1, 2, 3].map((part) => `sleep ${story.seconds + part}`);
  const newTerminal = (by, command) => by.call(`POST ${TASK}/terminals`, { task, body: { command } });
  await newTerminal(leaver, `setsid nohup ${background} >/dev/null 2>&1 & ${foreground}`);
  const { id: terminal } = await newTerminal(author, bystanders);
  const running = () => [foreground, background, bystanders].filter(isRunning);
  await expect.poll(running).toHaveLength(3);
  const busy = gate();
  await leaver.call(`POST ${TASK}/messages`, { task, body: { prompt: install.model.script([busy]).prompt } });
  await busy.reached;
  using typing = await open(leaver, `${TASK}/terminals/:terminal`, { task, terminal });
  const reading = await Promise.all(
    ["/teams/:team", TASK, `${TASK}/files`].map((path) => open(leaver, path, { task })),
  );
  using bystander = await open(author, TASK, { task });

  await expectOpen([typing, ...reading]);
  await REVOCATIONS[story.deed](person, token);
  await Promise.all([typing, ...(story.mayStillRead ? [] : reading)].map(({ closed }) => closed));
  await expect.poll(running).toEqual([bystanders]);
  if (story.turn === "completed") busy.release();
  const { head } = await untilIdle(author, task);
  expect(head.turn).toMatchObject({
    status: story.turn,
    problem: story.turn === "failed" ? { code: "forbidden" } : null,
  });

  const title = randomUUID();
  await author.call(`PATCH ${TASK}`, { task, body: { title } });
  for (const socket of [bystander, ...(story.mayStillRead ? reading.slice(0, 2) : [])])
    await socket.hears((message) => JSON.stringify(message).includes(title));
  for (const socket of reading) socket[Symbol.dispose]();
  await author.call(`DELETE ${TASK}/terminals/:terminal`, { task, terminal });
});

test("a request that is still being sent when its sender is removed does nothing", async () => {
  const leaver = await operator.invite("Slow", "admin");
  const { task } = common;
  const held = [
    ["POST /teams/:team/invitations", {}],
    [`PUT ${TASK}/files/content`, { task, query: { path: "late.txt" } }],
  ].map(([route, address]) => {
    const headers = { ...bearer(leaver.token), "content-length": "2" };
    const request = http.request(leaver.client.url(route, { team, ...address }), {
      method: route.split(" ")[0],
      headers,
    });
    return { request, sent: new Promise((resolve) => request.write("{", resolve)), answer: once(request, "response") };
  });
  await Promise.all(held.map(({ sent }) => sent));
  await leaver.call("GET /teams/:team/members");
  await admin.call(`DELETE ${MEMBER}`, { person: leaver.id });
  for (const { request, answer } of held) {
    request.end("}");
    const [response] = await answer;
    expect(response.resume().statusCode).toBe(404);
  }
});
