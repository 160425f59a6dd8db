import { findEnvironment } from "../environments/store.ts";
import type { Handlers } from "../http/handlers.ts";
import { idFor } from "../ids.ts";
import { buildObject } from "../objects/names.ts";
import { passOf } from "../objects/passes.ts";
import { connect } from "../objects/peers.ts";
import { describeBuild, findBuild, newestBuilds, startBuild } from "./store.ts";

export const buildHandlers = {
  async "POST /teams/:team/environments/:environment/builds"({ env, params, caller, idempotencyKey }) {
    const environment = await findEnvironment(env, params.team, params.environment);
    return startBuild(env, environment, await idFor([params.team, environment.id, caller.person.id], idempotencyKey));
  },

  async "GET /teams/:team/environments/:environment/builds"({ env, params }) {
    const environment = await findEnvironment(env, params.team, params.environment);
    const rows = await newestBuilds(env, environment, 50);
    return { builds: rows.map((row) => describeBuild(row, environment.name)) };
  },

  async "GET /teams/:team/builds/:build/entries"({ env, params, query }) {
    const { id } = await findBuild(env, params.team, params.build);
    return { entries: JSON.parse(await buildObject(env, params.team, id).page(query.before)) };
  },

  async "GET /teams/:team/builds/:build/socket"({ env, params, caller }) {
    const { id } = await findBuild(env, params.team, params.build);
    return connect(buildObject(env, params.team, id), { role: "viewer", pass: passOf(caller) });
  },
} satisfies Partial<Handlers>;
