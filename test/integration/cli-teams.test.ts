import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { PassThrough } from "node:stream";
import { renderUnicodeCompact } from "uqr";
import { afterAll, expect, test, vi } from "vitest";
import { rememberInstall } from "../../cli/installs.ts";
import { gate, say } from "../../runner/scripted/steps.ts";
import { type CommandOptions, launchSlipway, newUserEnvironment } from "../support/command.ts";
import { Remote } from "../support/git.ts";
import { startInstall } from "../support/install.ts";
import { operatorOf } from "../support/people.ts";
import { listenOnLoopback } from "../support/ports.ts";
import type { Outcome, Program } from "../support/processes.ts";
import { scratchDirectory } from "../support/scratch.ts";

const slipway = await startInstall();
afterAll(() => slipway.close());
const operator = await operatorOf(slipway);
const [environment, colleague] = await Promise.all([
  slipway.publish(new Remote({ "README.md": "Hello\n" })),
  operator.invite("Colleague"),
]);

const json = async (...args: string[]) => JSON.parse(await slipway.output(...args, "--json"));
const refusal = (status: number, cause: string): object => ({ status, stderr: expect.stringContaining(cause) });

/** Runs commands as a user with these variables and a home of their own. */
function user(variables: NodeJS.ProcessEnv = {}, home = scratchDirectory()) {
  const launch = (args: string[], options: CommandOptions = {}): Program =>
    launchSlipway(args, { ...options, env: { ...newUserEnvironment(home), ...variables, ...options.env } });
  return { home, launch, run: (...args: string[]): Promise<Outcome> => launch(args).outcome };
}

const withToken = (token: string) => user({ SLIPWAY_URL: slipway.url, SLIPWAY_TOKEN: token });

async function answerLogin(program: Program, approved = true): Promise<Outcome> {
  const code = await program.printed(/\/login and enter this code: (\S+)\n/);
  await colleague.call("PUT /account/logins/:code", { code, body: { approved } });
  return program.outcome;
}

/** A way to the edge that loses each answer which holds a token or an invitation. */
const lossy = http.createServer((request, response) => {
  const { url = "", method, headers } = request;
  const onward = http.request(slipway.url + url, { method, headers }, async (answer) => {
    const body = Buffer.concat(await answer.toArray());
    if (/slipway_|\/join#/.test(body.toString())) response.destroy();
    else response.writeHead(answer.statusCode ?? 502, answer.headers).end(body);
  });
  request.pipe(onward).on("error", () => response.destroy());
});
const lossyUrl = `http://127.0.0.1:${await listenOnLoopback(lossy)}`;
afterAll(() => lossy.close().closeAllConnections());

test.concurrent("a login is kept in private, takes turns with the local install, and is revoked by logout", async () => {
  const { home, launch, run } = user();
  const whoami = async (): Promise<object> => JSON.parse((await run("whoami", "--json")).stdout);
  const [accepted, refused] = await Promise.all([
    answerLogin(launch(["login", slipway.url])),
    answerLogin(user().launch(["login", slipway.url]), false),
  ]);
  expect(accepted).toMatchObject({ status: 0, stdout: expect.stringContaining("as Colleague.") });
  expect(refused).toMatchObject(refusal(1, "The login was refused."));
  const file = path.join(home, ".local/state/slipway/login.json");
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  const { token, team } = JSON.parse(fs.readFileSync(file, "utf8"));
  expect(team).toBe(slipway.team);

  vi.stubEnv("XDG_STATE_HOME", path.join(home, ".local/state"));
  rememberInstall(slipway.data);
  vi.unstubAllEnvs();
  expect(await whoami()).toMatchObject({ source: "install", operator: true });
  expect((await run("login")).status).toBe(0);
  expect(await whoami()).toMatchObject({ source: "login", name: "Colleague", team: { role: "member" } });

  expect(await run("logout")).toMatchObject({ status: 0, stderr: expect.stringContaining("local install") });
  expect(fs.existsSync(file)).toBe(false);
  expect(await withToken(token).run("whoami")).toMatchObject(refusal(1, "SLIPWAY_TOKEN has expired, was revoked"));
});

test.concurrent("a token goes to its own address alone, and a login spares an install's cli.json", async () => {
  const config = { SLIPWAY_CONFIG: path.join(slipway.data, "cli.json") };
  const outcomes = await Promise.all([
    slipway.launch(["whoami"], { env: { SLIPWAY_URL: lossyUrl } }).outcome,
    slipway.launch(["whoami"], { env: { SLIPWAY_TOKEN: colleague.token } }).outcome,
    slipway.cli("team", "join", `${lossyUrl}/join#code`),
    user(config).run("login", slipway.url),
  ]);
  expect(outcomes).toMatchObject([
    refusal(1, "no token for that address"),
    refusal(2, "SLIPWAY_URL is not"),
    refusal(2, `The invitation is to ${lossyUrl}`),
    refusal(2, "an install's own"),
  ]);
});

test.concurrent("a lost answer makes no second token or invitation, and a login says that its token was lost", async () => {
  const { run } = user({ SLIPWAY_URL: lossyUrl, SLIPWAY_TOKEN: slipway.token, SLIPWAY_TEAM: slipway.team });
  const outcomes = await Promise.all([
    run("token", "create", "Lost"),
    run("member", "invite", "--note", "Lost"),
    answerLogin(user().launch(["login", lossyUrl])),
  ]);
  expect(outcomes).toMatchObject([
    refusal(1, "token may have been made"),
    refusal(1, "invitation may have been made"),
    refusal(1, "was lost, perhaps the approval"),
  ]);
  // Two of one name would be ambiguous.
  await Promise.all([slipway.output("token", "revoke", "Lost", "--yes"), slipway.output("member", "withdraw", "Lost")]);
  expect(await json("member", "invitations")).toEqual({ invitations: [] });
});

test("a team is created, joined, managed, exported and deleted", async () => {
  const id = (await slipway.output("team", "create", "Second")).trim();
  await slipway.output("team", "use", "second");
  const link = (await slipway.output("member", "invite", "--role", "viewer")).trim();
  const { run } = withToken(colleague.token);
  expect((await run("team", "join", link)).stdout).toBe('You are in "Second", as viewer.\n');

  const directory = scratchDirectory();
  const [undecided, unconfirmed, runners] = await Promise.all([
    run("task", "list"),
    slipway.cli("team", "retention", "30"),
    slipway.output("runner", "list"),
    slipway.output("member", "role", "colleague", "admin"),
    slipway.output("team", "retention", "90", "--yes"),
    slipway.output("team", "export", "-o", directory),
  ]);
  expect([undecided, unconfirmed]).toMatchObject([refusal(2, "2 teams"), refusal(2, "--yes")]);
  expect(runners).toMatch(/ lent +ready /);
  const archive = path.join(directory, `slipway-${id}.zip`);
  expect([fs.readFileSync(archive, "latin1").slice(0, 2), fs.statSync(archive).mode & 0o777]).toEqual(["PK", 0o600]);
  await slipway.output("team", "rename", "Renamed");
  expect(await slipway.output("team", "show")).toMatch(/^Name +Renamed$.*after 90 days/ms);
  expect((await run("team", "list")).stdout).toMatch(new RegExp(`^${id} +admin +Renamed$`, "m"));

  expect((await run("team", "leave", "Renamed", "--yes")).status).toBe(0);
  await slipway.output("team", "delete", "Renamed", "--yes");
  expect(await json("team", "list")).toMatchObject({ teams: [{ id: slipway.team }], current: slipway.team });
});

test("a task is shared, mentioned, assigned, taken over and made private, by people's names", async () => {
  const { run } = withToken(colleague.token);
  const { prompt } = slipway.model.script([say("Done.")]);
  const lines = await slipway.output(
    "exec",
    "--json",
    "--env",
    environment,
    "--shared",
    "--mention",
    "colleague",
    prompt,
  );
  const id = JSON.parse(lines.split("\n")[0] ?? "").thread_id;
  const inbox = async (): Promise<string> => (await run("inbox")).stdout;
  await expect.poll(inbox).toContain(`${operator.name} mentioned you`);

  await slipway.output("task", "assign", id, "Colleague");
  expect((await run("task", "take-over", id)).stderr).toContain("may hold traces");
  const shown = await slipway.output("task", "show", id);
  expect(shown).toMatch(/^Owner +Colleague\nSharing +shared with the team\nAssigned to +Colleague$/m);
  expect(shown).toContain(`From ${operator.name} to Colleague: `);
  await expect
    .poll(async () => (await run("task", "list", "--person", "me")).stdout)
    .toMatch(new RegExp(`^${id} .* shared +Colleague +Colleague `, "m"));
  expect((await run("task", "unshare", id)).stdout).toBe(`${id} is private.\n`);
  expect(await slipway.cli("task", "show", id)).toMatchObject(refusal(1, "that you can see"));
});

test("commands that follow a task end with the cause when a service account loses its access", async () => {
  await slipway.output("service", "create", "Nightly");
  const token = (await slipway.output("service", "token", "create", "nightly", "CI", "--scope", "work")).trim();
  const { launch, run } = withToken(token);
  const held = gate();
  const body = { environment, prompt: slipway.model.script([held, say("Done.")]).prompt, shared: true };
  const { id } = await operator.call("POST /teams/:team/tasks", { body });
  await held.reached;
  const follower = launch(["task", "follow", id]);
  const terminal = launch(["terminal", "open", id, "echo begun; sleep 600"], { input: new PassThrough() });
  await Promise.all([follower.printed(/Starting from/), terminal.printed(/begun/)]);

  await slipway.output("member", "role", "Nightly", "viewer");
  expect(await terminal.outcome).toMatchObject(refusal(1, "Your access has ended. A team's viewer may not"));
  expect(await slipway.output("env", "access", environment, "Colleague")).toMatch(/admins, and to: Colleague\n$/);
  expect(await follower.outcome).toMatchObject(refusal(1, "Your access has ended. This team has no task"));
  held.release();

  expect(await json("env", "access", environment, "--everyone")).toEqual({ members: null });
  await slipway.output("service", "token", "revoke", "Nightly", "CI", "--yes");
  expect(await run("task", "list")).toMatchObject(refusal(1, "does not accept this token"));
});

test("a name that two members have is refused with their ids, and names cannot steer a terminal", async () => {
  const body = { name: "Twin\u202e" };
  const twins = await Promise.all([1, 2].map(() => operator.call("POST /teams/:team/service-accounts", { body })));
  const [ambiguous, listed] = await Promise.all([
    slipway.cli("member", "remove", body.name, "--yes"),
    slipway.output("member", "list"),
  ]);
  for (const { id } of twins) expect(ambiguous).toMatchObject(refusal(2, id));
  expect(listed).toMatch(/ service .* Twin$/m);
  expect(await slipway.output("member", "remove", twins[0].id, "--yes")).toBe("Removed Twin.\n");
});

test("link --qr draws the link that it prints", async () => {
  const lines = (await slipway.output("link", "--qr")).split("\n").slice(0, -1);
  const url = lines.pop() ?? "";
  expect(url).toContain("/sign-in#");
  expect(lines.join("\n")).toBe(renderUnicodeCompact(url, { border: 3 }));
});
