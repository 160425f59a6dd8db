import { SlipwayError } from "../../protocol/errors.ts";
import { newPreparation } from "../environments/preparation.ts";
import { findEnvironment, publishedBuild } from "../environments/store.ts";
import type { EnvironmentRow } from "../environments/tables.ts";
import type { Handlers, RouteRequest } from "../http/handlers.ts";
import { idFor } from "../ids.ts";
import { buildObject } from "../objects/names.ts";
import { passOf } from "../objects/passes.ts";
import { connect } from "../objects/peers.ts";
import { newChannelNumber } from "../work/channels.ts";
import { findBuild, listBuilds, type NewBuild, startBuild } from "./store.ts";

type Starting = Omit<RouteRequest<"POST /teams/:team/environments/:environment/builds">, "body">;
type Plan = Omit<NewBuild, "id" | "startedBy">;

async function start(
  { env, params, caller, idempotencyKey }: Starting,
  plan: (environment: EnvironmentRow) => Plan | Promise<Plan>,
) {
  const environment = await findEnvironment(env, params.team, params.environment);
  const id = await idFor([params.team, environment.id, caller.person.id], idempotencyKey);
  return startBuild(env, environment, { ...(await plan(environment)), id, startedBy: caller.person });
}

export const buildHandlers = {
  "POST /teams/:team/environments/:environment/builds": (request) =>
    start(request, ({ draft }) => ({ source: "draft", spec: draft })),

  "POST /teams/:team/environments/:environment/rebuilds": (request) =>
    start(request, async ({ team, name }) => {
      const { id, spec } = await publishedBuild(request.env, team, name);
      return { source: "rebuild", spec, replaces: id };
    }),

  "POST /teams/:team/environments/:environment/preparations": (request) =>
    start(request, (environment) =>
      newPreparation(request.env, environment, request.caller.person, request.body.prompt),
    ),

  "GET /teams/:team/environments/:environment/builds": async ({ env, params }) => ({
    builds: await listBuilds(env, await findEnvironment(env, params.team, params.environment)),
  }),

  async "GET /teams/:team/builds/:build"({ env, params: { team, build } }) {
    const object = buildObject(env, team, build);
    if ((await findBuild(env, team, build)).endedAt !== null) await object.settle();
    return { ...(await findBuild(env, team, build)), report: await object.report() };
  },

  async "POST /teams/:team/builds/:build/cancel"({ env, params: { team, build } }) {
    await findBuild(env, team, build);
    await buildObject(env, team, build).cancel();
    const cancelled = await findBuild(env, team, build);
    if (cancelled.status === "cancelled") return cancelled;
    throw new SlipwayError(
      "wrong_state",
      `Build ${cancelled.number} has already ended.`,
      "There is nothing to cancel.",
    );
  },

  async "GET /teams/:team/builds/:build/entries"({ env, params, query }) {
    const { id } = await findBuild(env, params.team, params.build);
    return { entries: JSON.parse(await buildObject(env, params.team, id).page(query.before)) };
  },

  async "GET /teams/:team/builds/:build/socket"({ env, params, caller }) {
    const { id } = await findBuild(env, params.team, params.build);
    return connect(buildObject(env, params.team, id), { role: "viewer", pass: passOf(caller) });
  },

  async "GET /teams/:team/builds/:build/terminal/socket"({ env, params, caller }) {
    const { id } = await findBuild(env, params.team, params.build);
    const request = { ask: "openShell", by: caller.person } as const;
    return connect(buildObject(env, params.team, id), {
      role: "channel",
      pass: passOf(caller),
      channel: newChannelNumber(),
      request,
    });
  },
} satisfies Partial<Handlers>;
