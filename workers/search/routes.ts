import type { Handlers } from "../http/handlers.ts";
import { teamObject } from "../objects/names.ts";

export const searchHandlers = {
  "GET /teams/:team/search": ({ env, params, query }) => teamObject(env, params.team).search(query),
} satisfies Partial<Handlers>;
