import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { say } from "../../../runner/scripted/steps.ts";
import { postAsForge } from "../../support/events.ts";
import type { Install } from "../../support/install.ts";
import { LINEAR_APP, Linear } from "../../support/linear.ts";
import { type Colleague, operatorOf } from "../../support/people.ts";
import { QuickForge } from "../fixtures/forge.ts";
import { repositoryOf } from "../fixtures/repository.ts";
import { standbyReady } from "../fixtures/standby.ts";
import { budget, type Figure } from "../table.ts";

const BURST = 200;
/** Gitea and Linear wait this long for an answer, and GitHub twice as long. */
const ANSWER_MS = 5000;
/** After this Linear shows a session without an activity as unresponsive. */
const FIRST_ACTIVITY_MS = 10_000;

async function until(holds: () => unknown): Promise<void> {
  while (!(await holds())) await sleep(50);
}

async function link(
  admin: Colleague,
  site: string,
  login: string,
  post: (comment: string) => Promise<unknown>,
): Promise<void> {
  await post((await admin.call("POST /teams/:team/linked-accounts", { body: { site, login } })).comment);
  await until(async () =>
    (await admin.call("GET /teams/:team/linked-accounts")).accounts.some((each) => each.site === site),
  );
}

/** From the first request to the last answer, while the first runs are under way. Each has to become a run. */
async function timeBurst(
  admin: Colleague,
  automation: string,
  send: () => Promise<{ status: number }>,
): Promise<number> {
  const started = performance.now();
  const answers = await Promise.all(Array.from({ length: BURST }, send));
  const elapsed = performance.now() - started;
  assert.deepEqual(new Set(answers.map(({ status }) => status)), new Set([200]));
  const read = () =>
    admin.call("GET /teams/:team/automations/:automation/runs", { automation, query: { limit: 2 * BURST } });
  await until(async () => (await read()).runs.length >= BURST);
  assert.equal((await read()).runs.filter(({ status }) => status !== "refused" && status !== "failed").length, BURST);
  return elapsed;
}

/** Requests from a forge and from Linear. */
export async function* mentions(install: Install): AsyncIterable<Figure> {
  using forge = new QuickForge();
  await forge.listen("127.0.0.1");
  using linear = await new Linear().listen();
  await install.restart({ args: [...forge.flags, "--allow-private", linear.host] });
  const admin = await operatorOf(install);
  const site = `http://${forge.host}`;
  await admin.call("POST /teams/:team/forges", { body: { kind: "gitea", url: site, token: "a-token-for-tests" } });
  await admin.call("PUT /teams/:team/linear", { body: { ...LINEAR_APP, apiUrl: linear.url } });
  linear.hookUrl = (await admin.call("GET /teams/:team/linear")).url;
  const environment = await install.publish(forge.serve(repositoryOf(500), "acme/app.git"));
  const { prompt } = install.model.script([say("Done.")]);
  async function add(kind: "forge" | "linear") {
    await standbyReady(install, environment);
    return admin.call("POST /teams/:team/automations", {
      body: { name: kind, environment, prompt, trigger: { kind } },
    });
  }

  const { id, url, secret } = await add("forge");
  const mention = (body: string) => postAsForge(url, secret, forge.comment(body));
  await link(admin, site, "member", mention);
  const value = await timeBurst(admin, id, () => mention("@slipway go"));
  yield { measure: `The last answer to ${BURST} mentions in a forge at once`, unit: "ms", value, ...budget(ANSWER_MS) };
  await admin.call("DELETE /teams/:team/automations/:automation", { automation: id });

  const inLinear = await add("linear");
  const user = { id: "member", name: "A member", email: "member@example.test" };
  await link(admin, "https://linear.app", user.email, (words) =>
    linear.send(linear.begin(linear.addIssue("Link"), user, words).event),
  );
  const sessions = [];
  const answered = await timeBurst(admin, inLinear.id, () => {
    sessions.push(linear.begin(linear.addIssue("An issue", "x".repeat(5000)), user));
    return linear.send(sessions.at(-1).event);
  });
  yield {
    measure: `The last answer to ${BURST} delegations in Linear at once`,
    unit: "ms",
    value: answered,
    ...budget(ANSWER_MS),
  };
  await until(() => sessions.every(({ activities }) => activities.length > 0));
  assert.deepEqual(linear.faults, []);
  const slowest = Math.max(...sessions.map(({ activities, beganAt }) => activities[0].at - beganAt));
  yield {
    measure: "The last of those sessions gets its first activity",
    unit: "ms",
    value: slowest,
    ...budget(FIRST_ACTIVITY_MS),
  };
}
