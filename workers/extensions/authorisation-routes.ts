import { SlipwayError } from "../../protocol/errors.ts";
import { randomHex } from "../../protocol/ids.ts";
import { authorise, type Member } from "../auth/access.ts";
import { browserOrigin } from "../auth/origins.ts";
import { Tickets } from "../auth/tickets.ts";
import type { Handlers } from "../http/handlers.ts";
import { ledgerObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";
import { seal, unseal } from "../vault/vault.ts";
import { sealAuthorisation } from "./authorisations.ts";
import { type Attempt, beginOAuth, finishOAuth } from "./oauth.ts";
import { announce, extensionToChange, requireKind } from "./places.ts";
import { setSecret } from "./store.ts";

/** The web app's page that finishes it. */
const RETURN_PATH = "/settings/mcp";

const attempts = new Tickets<{ team: string; person: string; extension: string; version: number; sealed: string }>(
  "server",
);

export const authorisationHandlers = {
  async "POST /teams/:team/extensions/:extension/authorisation"(request) {
    const { env, http, caller, params, body } = request;
    const { id, team, name, version, definition } = requireKind(
      await extensionToChange(request, params.extension),
      "server",
    );
    if (definition.transport.type !== "http")
      throw new SlipwayError(
        "invalid_request",
        `${name} runs in the sandbox, so it has no OAuth.`,
        "Give it a network secret.",
      );
    const state = randomHex(64);
    const { url, ...attempt } = await beginOAuth(
      definition.transport.url,
      { state, redirectUri: browserOrigin(http) + RETURN_PATH },
      body,
    );
    const sealed = await seal(env, team, JSON.stringify(attempt));
    await attempts.issue(env, state, { team, person: caller.person.id, extension: id, version, sealed });
    return { url };
  },

  async "POST /account/server-authorisations"({ env, http, caller, body }) {
    const ticket = await attempts.take(env, body.state);
    // Otherwise a link could lead somebody to give their token to another's server.
    if (ticket?.person !== caller.person.id)
      throw new SlipwayError(
        "wrong_state",
        "This authorisation has expired, or was begun by somebody else.",
        "Authorise the server again.",
      );
    const params = { team: ticket.team };
    const visit = { env, http, params, caller: (await authorise(http, "work", params)) as Member };
    const row = await extensionToChange(visit, ticket.extension);
    const attempt: Attempt = JSON.parse(await unseal(env, ticket.team, ticket.sealed));
    const { access_token: token, refresh_token: refreshToken } = await finishOAuth(attempt, body.code, body.iss);
    await setSecret(
      env,
      { ...row, version: ticket.version },
      await sealAuthorisation(env, row.team, { token, refreshToken, issuer: attempt.issuer }),
    );
    await announce(visit, row, "serverAuthorised", row.name);
    return { name: row.name };
  },

  async "DELETE /teams/:team/extensions/:extension/authorisation"(request) {
    const row = requireKind(await extensionToChange(request, request.params.extension), "server");
    await setSecret(request.env, row, null);
    await announce(request, row, "serverSignedOut", row.name);
    return {};
  },

  "POST /runner/teams/:team/server-renewals": async ({ env, params, body }) => ({
    token: unwrap(await ledgerObject(env, params.team).renewServerToken(body)),
  }),
} satisfies Partial<Handlers>;
