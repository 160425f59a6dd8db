import { afterAll, expect, test } from "vitest";
import { say } from "../../runner/scripted/steps.ts";
import { CHATGPT_ACCOUNT, startChatGpt } from "../support/chatgpt.ts";
import { Remote } from "../support/git.ts";
import { MODEL_KEY, startInstall } from "../support/install.ts";
import { operatorOf } from "../support/people.ts";
import type { Outcome } from "../support/processes.ts";

const chatGpt = await startChatGpt();
const slipway = await startInstall({ ...chatGpt.options, modelKey: false });
afterAll(async () => {
  await slipway.close();
  chatGpt.close();
});
const operator = await operatorOf(slipway);
const environment = await slipway.publish(new Remote({ "README.md": "Hello\n" }));

const json = async (...args: string[]) => JSON.parse(await slipway.output(...args, "--json"));
const piped = (input: string, ...args: string[]): Promise<Outcome> => slipway.launch(args, { input }).outcome;
const refusal = (status: number, cause: string): object => ({ status, stderr: expect.stringContaining(cause) });
const saved = async (): Promise<object[]> => (await operator.call("GET /teams/:team/connections")).connections;

test("a key is read from standard input, and saved only once it has worked", async () => {
  const set = ["model", "set", "--url", slipway.model.url];
  expect(
    await Promise.all([piped("sk-wrong\n", ...set), piped("", ...set), piped("key", ...set, "--kind", "chat")]),
  ).toMatchObject([refusal(1, "Nothing was saved"), refusal(2, "Standard input"), refusal(2, "needs --model")]);
  const asArgument = await slipway.cli(...set, MODEL_KEY);
  expect(asArgument).toMatchObject({ status: 2, stderr: expect.not.stringContaining(MODEL_KEY) });
  expect(await saved()).toEqual([]);

  expect((await piped(`${MODEL_KEY}\n`, ...set)).status).toBe(0);
  const [listed] = await Promise.all([slipway.output("model", "list"), slipway.output("model", "test")]);
  expect(listed).toMatch(new RegExp(`^team +codex +responses +default +…${MODEL_KEY.slice(-4)} `, "m"));
  // Untried, so that a lost address could not send the key anywhere.
  await piped(MODEL_KEY, "model", "set", "--model", "gpt-5.5", "--no-test");
  expect(await saved()).toMatchObject([{ baseUrl: slipway.model.url, model: "gpt-5.5" }]);
});

test("usage is valued at the prices that are set, and a limit changes part by part", async () => {
  const { id } = await slipway.runTask(environment, [say("Done.")]);
  await expect.poll(async () => (await operator.call("GET /teams/:team/usage")).total.requests).toBeGreaterThan(0);
  await Promise.all([
    slipway.output("price", "set", "*", "--input", "1000", "--output", "2000"),
    slipway.output("limit", "set", "--dollars", "500", "--turns", "3"),
  ]);
  await Promise.all([
    slipway.output("price", "set", "*", "--cached-input", "0.125"),
    slipway.output("limit", "set", "--turns", "none", "--tokens", "9000000"),
  ]);
  await slipway.output("limit", "set", "--person", "me", "--tokens", "1");

  const [limits, prices, byTask, csv, impossible] = await Promise.all([
    slipway.output("limit", "show"),
    slipway.output("price", "list"),
    slipway.output("usage", "--by", "task", "--env", environment, "--person", "me"),
    slipway.output("usage", "--csv"),
    slipway.cli("usage", "--from", "2026-02-30"),
  ]);
  expect(limits).toMatch(
    /^The team +\$500\.00 +9,000,000 +none$.* default +1 +default$.*^Your tokens .* of 1 +spent$/ms,
  );
  expect(prices).toMatch(/^\* +\$1,000\.00 +\$0\.125 +\$2,000\.00$/m);
  expect(byTask).toMatch(new RegExp(` \\$[1-9][\\d.]+ +${id}$`, "m"));
  expect(csv).toMatch(new RegExp(`day"?,"?person.*${id}`, "s"));
  expect(impossible).toMatchObject(refusal(2, "Give a date"));

  const [reset] = await Promise.all([
    json("limit", "set", "--person", "me", "--reset"),
    slipway.output("price", "delete", "*"),
  ]);
  expect(reset.limits).toEqual({ team: { dollars: 500, tokens: 9_000_000, turns: null }, member: {}, people: {} });
  expect(await operator.call("GET /teams/:team/prices")).toEqual({ prices: [] });
});

test("a person signs in with ChatGPT, sees the plan's limits and chooses what it pays for", async () => {
  const program = slipway.launch(["model", "chatgpt", "--personal"]);
  chatGpt.approve(await program.printed(/enter this code: (\S+)\n/));
  expect(await program.outcome).toMatchObject({ status: 0, stdout: expect.stringContaining(CHATGPT_ACCOUNT.email) });
  const [plan] = await Promise.all([
    slipway.output("model", "limits", "--personal"),
    slipway.output("model", "shared-tasks", "on"),
  ]);
  expect(plan).toMatch(/^Plan +pro\n5 h +42% used.*\n7 days +7% used/);
  expect(await saved()).toContainEqual(expect.objectContaining({ personal: true, inSharedTasks: true }));
  await slipway.output("model", "delete", "--personal", "--yes");
  expect(await saved()).not.toContainEqual(expect.objectContaining({ personal: true }));
});

test("the audit log is filtered, and exported", async () => {
  const filter = ["audit", "--category", "secrets", "--text", "chatgpt", "--person", "me"];
  const [newest, csv] = await Promise.all([slipway.cli(...filter, "--limit", "1"), slipway.output(...filter, "--csv")]);
  expect(newest.stdout).toMatch(/^TIME .*\n.* connection deleted .*Personal: chatgpt.*\n$/);
  expect(newest.stderr).toContain("--limit shows more");
  expect(csv.match(/connection[A-Z]\w+/g)).toEqual(["connectionDeleted", "connectionSaved", "connectionSaved"]);
});

test("the operator sets quotas and sign-in, and deletes a team", async () => {
  const { team } = await operator.found("Tenant");
  await operator.call("PATCH /operator/teams/:id", { id: team, body: { quota: { members: 5, turns: 2 } } });
  await slipway.output("operator", "quota", "tenant", "--turns", "none", "--environments", "4");
  const github = ["github", "--kind", "github", "--url", chatGpt.url, "--client-id", "slipway"];
  const [added, signUp, resealed] = await Promise.all([
    piped("secret\n", "operator", "provider", "add", ...github),
    json("operator", "sign-up", "domains", "@Example.test"),
    slipway.output("operator", "reseal"),
    slipway.output("operator", "vouch", team, "--withdraw"),
  ]);
  expect(added.stdout).toContain("/sign-in/providers/github/callback");
  expect(signUp).toEqual({ mode: "domains", domains: ["example.test"] });
  expect(resealed).toContain("Every secret is under the newest master key");
  const [teams, providers] = await Promise.all([
    slipway.output("operator", "teams", "ten"),
    slipway.output("operator", "provider", "list"),
  ]);
  expect(teams).toMatch(new RegExp(`^${team} +Tenant +no +1/5 +0/4 +0 `, "m"));
  expect(providers).toMatch(/^github +github +GitHub /m);

  await Promise.all([
    slipway.output("operator", "delete", team, "--yes"),
    slipway.output("operator", "provider", "remove", "GitHub", "--yes"),
  ]);
  expect((await operator.call("GET /account")).teams).toMatchObject([{ id: slipway.team }]);
  expect((await operator.call("GET /operator/sign-in")).providers).toEqual([]);
});
