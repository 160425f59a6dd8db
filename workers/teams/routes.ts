import { eq } from "drizzle-orm";
import type { Team } from "../../protocol/members.ts";
import { audit } from "../audit/log.ts";
import { teamChangeInWords } from "../audit/wording.ts";
import { notInTeam } from "../auth/access.ts";
import { findMembership } from "../auth/standing.ts";
import { type Bindings, database } from "../bindings.ts";
import { download } from "../http/downloads.ts";
import type { Handlers } from "../http/handlers.ts";
import { idFor } from "../ids.ts";
import { teamObject } from "../objects/names.ts";
import { passOf } from "../objects/passes.ts";
import { connect } from "../objects/peers.ts";
import { readDeployment } from "../operator/deployment.ts";
import { archiveOf } from "./export.ts";
import { createTeam, deleteTeam, describeTeam, readTeam } from "./store.ts";
import { teams } from "./tables.ts";

async function show(env: Bindings, id: string): Promise<Team> {
  const [team, { hostTeam }] = await Promise.all([readTeam(env, id), readDeployment(env)]);
  return describeTeam(team, hostTeam);
}

export const teamHandlers = {
  "GET /teams/:team": ({ env, params }) => show(env, params.team),

  "GET /teams/:team/socket": ({ env, params, caller }) =>
    connect(teamObject(env, params.team), { role: "member", pass: passOf(caller), closed: caller.sight.closed }),

  async "POST /teams"({ env, caller, body, idempotencyKey }) {
    const id = await idFor(["team", caller.person.id], idempotencyKey);
    await createTeam(env, caller, id, body.name);
    // A repeat may come from a founder who has since been removed.
    if (!(await findMembership(env, id, caller.person.id))) throw notInTeam(id);
    return show(env, id);
  },

  async "PATCH /teams/:team"(request) {
    const {
      env,
      params: { team: id },
      body,
    } = request;
    await database(env)
      .update(teams)
      .set({ id, ...body })
      .where(eq(teams.id, id));
    await audit(request, "teamChanged", teamChangeInWords(body));
    await Promise.all([teamObject(env, id).retentionChanged(), teamObject(env, id).changed()]);
    return show(env, id);
  },

  "DELETE /teams/:team": ({ env, params, query }) => deleteTeam(env, params.team, query.name),

  async "GET /teams/:team/export"(request) {
    const {
      env,
      params: { team },
    } = request;
    await audit(request, "teamExported", "");
    return download(`slipway-${team}.zip`, archiveOf(env, team));
  },
} satisfies Partial<Handlers>;
