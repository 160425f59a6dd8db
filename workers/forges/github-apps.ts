import { and, eq, isNull, or, type SQL } from "drizzle-orm";
import { html } from "hono/html";
import { z } from "zod";
import { Link } from "../../protocol/delivery.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { GitHubApp, NewGitHubApp } from "../../protocol/forges.ts";
import { newId, randomHex } from "../../protocol/ids.ts";
import { isLoopback } from "../../protocol/start-command.ts";
import { audit } from "../audit/log.ts";
import { requireOperator } from "../auth/access.ts";
import { browserOrigin, publicOrigin } from "../auth/origins.ts";
import { Tickets } from "../auth/tickets.ts";
import { database } from "../bindings.ts";
import type { Handlers } from "../http/handlers.ts";
import { provisionsChanged } from "../teams/changes.ts";
import { readTeam } from "../teams/store.ts";
import { seal } from "../vault/vault.ts";
import { gitHubApi } from "./github.ts";
import { AppSecrets } from "./installation-tokens.ts";
import { type Claim, provenInstallation } from "./proof.ts";
import { connectForge, type Visit } from "./store.ts";
import { type GitHubAppRow, gitHubApps } from "./tables.ts";

/** GitHub gives an hour from registering an App to fetching its keys. */
const ERRAND_MS = 60 * 60_000;
const NAME_CHARACTERS = 34;

/** `members` tells whether a person administers an organisation, and `actions` gives the logs of failed jobs. */
const PERMISSIONS = {
  contents: "write",
  pull_requests: "write",
  issues: "write",
  workflows: "write",
  actions: "read",
  checks: "read",
  statuses: "read",
  metadata: "read",
  members: "read",
};

const EVENTS = ["issues", "issue_comment", "pull_request", "pull_request_review", "check_run", "status"];

/** The App's id is chosen first, since the address for its events has it. */
type Registration = z.infer<typeof NewGitHubApp> & { id: string; origin: string };
type Purpose = { registration: Registration } | { app: string; account: Claim["account"] };

/** A person's trip to GitHub. Only they can finish it, and only for the team that they began it in. */
const errands = new Tickets<Purpose & { team: string; person: string }>("github", ERRAND_MS);

const Registered = AppSecrets.extend({ name: z.string(), html_url: Link, client_id: z.string() });

export const isOpenTo = (team: string): SQL | undefined => or(eq(gitHubApps.team, team), isNull(gitHubApps.team));

export const describeApp = ({ id, name, url, team }: GitHubAppRow): GitHubApp => ({
  id,
  name,
  url,
  forAllTeams: team === null,
});

async function findApp({ env, params }: Visit, id: string): Promise<GitHubAppRow> {
  const app = await database(env)
    .select()
    .from(gitHubApps)
    .where(and(eq(gitHubApps.id, id), isOpenTo(params.team)))
    .get();
  if (app) return app;
  throw new SlipwayError("not_found", `The team has no GitHub App with the id ${id}.`, "Register one first.");
}

async function begin({ env, params, caller }: Visit, purpose: Purpose): Promise<string> {
  const state = randomHex(32);
  await errands.issue(env, state, { ...purpose, team: params.team, person: caller.person.id });
  return state;
}

async function findErrand({ env, params, caller }: Visit, state: string): Promise<Purpose> {
  const errand = await errands.read(env, state);
  if (errand?.team === params.team && errand.person === caller.person.id) return errand;
  throw new SlipwayError(
    "not_found",
    "This set-up has expired, or was begun by somebody else or in another team.",
    "Begin it again.",
  );
}

async function register(visit: Visit, { id, url, forAllTeams }: Registration, code: string): Promise<GitHubAppRow> {
  const { env, params, caller } = visit;
  if (forAllTeams) requireOperator(caller);
  const answer = await gitHubApi(url).call(`/app-manifests/${code}/conversions`, Registered, { method: "POST" });
  const sealedSecrets = await seal(env, id, JSON.stringify(AppSecrets.parse(answer)));
  const row = {
    id,
    team: forAllTeams ? null : params.team,
    url,
    name: answer.name,
    page: answer.html_url,
    clientId: answer.client_id,
    sealedSecrets,
  };
  await database(env).insert(gitHubApps).values(row);
  await audit(visit, "forgeConnected", `The GitHub App ${row.name}`);
  return row;
}

export const gitHubAppHandlers = {
  async "POST /teams/:team/github-apps"(request) {
    const { http, params, caller, body } = request;
    if (body.forAllTeams) requireOperator(caller);
    const origin = browserOrigin(http);
    const state = await begin(request, { registration: { ...body, id: newId(), origin } });
    return { url: `${origin}/api/v1/teams/${params.team}/github-app-form?state=${state}` };
  },

  // The app's own pages may send no form elsewhere, and GitHub takes a manifest in no other way.
  async "GET /teams/:team/github-app-form"(request) {
    const { env, http, params, query } = request;
    const errand = await findErrand(request, query.state);
    if (!("registration" in errand))
      throw new SlipwayError("not_found", "This set-up registers no App.", "Begin it again.");
    const { id, url, organisation, forAllTeams, origin } = errand.registration;
    // GitHub refuses a manifest with an address that it could never reach.
    const reachedAt = env.PUBLIC_URL ? publicOrigin(http) : origin;
    const takesEvents = !isLoopback(reachedAt) || isLoopback(url);
    const back = `${origin}/settings/forges`;
    const manifest = {
      name: `Slipway ${forAllTeams ? new URL(origin).hostname : (await readTeam(env, params.team)).name}`.slice(
        0,
        NAME_CHARACTERS,
      ),
      url: origin,
      redirect_url: back,
      callback_urls: [back],
      request_oauth_on_install: true,
      public: forAllTeams,
      default_permissions: PERMISSIONS,
      ...(takesEvents && {
        hook_attributes: { url: `${reachedAt}/api/v1/github-hooks/${id}` },
        default_events: EVENTS,
      }),
    };
    const action = `${url}${organisation ? `/organizations/${organisation}` : ""}/settings/apps/new?state=${query.state}`;
    const nonce = randomHex(32);
    const policy = `default-src 'none'; script-src 'nonce-${nonce}'; base-uri 'none'; frame-ancestors 'none'`;
    const page = html`<!doctype html><html lang="en"><title>Slipway</title><form method="post" action="${action}">
<input type="hidden" name="manifest" value="${JSON.stringify(manifest)}"><button>Continue to GitHub</button></form>
<script nonce="${nonce}">document.forms[0].submit()</script></html>`;
    return http.html(page, 200, { "content-security-policy": policy });
  },

  async "DELETE /teams/:team/github-apps/:app"(request) {
    const { env, params, caller } = request;
    const app = await findApp(request, params.app);
    if (app.team === null) requireOperator(caller);
    await database(env).delete(gitHubApps).where(eq(gitHubApps.id, app.id));
    await provisionsChanged(env, params.team);
    await audit(request, "forgeDisconnected", `The GitHub App ${app.name}`);
    return {};
  },

  async "POST /teams/:team/github-apps/:app/installations"(request) {
    const { account } = request.body;
    const { id, url, page, clientId } = await findApp(request, request.params.app);
    const state = await begin(request, { app: id, account });
    if (!account) return { url: `${page}/installations/new?state=${state}` };
    return { url: `${url}/login/oauth/authorize?${new URLSearchParams({ client_id: clientId, state })}` };
  },

  async "POST /teams/:team/github-returns"(request) {
    const { env, body } = request;
    const errand = await findErrand(request, body.state);
    await errands.take(env, body.state);
    if ("registration" in errand)
      return { app: describeApp(await register(request, errand.registration, body.code)), forge: null };
    const app = await findApp(request, errand.app);
    const proven = await provenInstallation(env, app, body.code, {
      account: errand.account,
      installation: body.installation,
    });
    return {
      app: describeApp(app),
      forge: await connectForge(request, { kind: "github", url: app.url, app: app.id, ...proven }),
    };
  },
} satisfies Partial<Handlers>;
