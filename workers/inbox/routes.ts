import type { Handlers } from "../http/handlers.ts";
import { teamObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";

export const inboxHandlers = {
  "GET /teams/:team/inbox": ({ env, params, caller, query }) =>
    teamObject(env, params.team).inbox(caller.sight, query.offset, query.limit),

  async "PUT /teams/:team/inbox"({ env, params, caller, body }) {
    unwrap(await teamObject(env, params.team).markInbox(caller.sight, body, undefined));
    return {};
  },

  async "PUT /teams/:team/inbox/:task"({ env, params, caller, body }) {
    unwrap(await teamObject(env, params.team).markInbox(caller.sight, body, params.task));
    return {};
  },
} satisfies Partial<Handlers>;
