import type { Handlers } from "../http/handlers.ts";
import { teamObject } from "../objects/names.ts";

export const searchHandlers = {
  "GET /teams/:team/search": ({ env, params, caller, query }) =>
    teamObject(env, params.team).search(query, caller.sight),
} satisfies Partial<Handlers>;
