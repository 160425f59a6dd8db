import { ConnectionTest, LocalCodex, ModelConnection, ModelConnectionInput } from "../../protocol/models.ts";
import { askRunner } from "../fleet/pools.ts";
import type { Handlers } from "../http/handlers.ts";
import { findConnection, saveConnection, teamProvider } from "./connections.ts";

export const modelHandlers = {
  async "GET /teams/:team/model"({ env, params }) {
    const row = await findConnection(env, params.team);
    return { connection: row ? ModelConnection.parse(row) : null };
  },

  "PUT /teams/:team/model": ({ env, params, caller, body }) => saveConnection(env, params.team, body, caller.operator),

  // Runners make the model requests, so only a runner can tell whether they will work.
  async "POST /teams/:team/model/test"({ env, params, caller, body: { connection } }) {
    const provider = connection
      ? { kind: "provider" as const, ...connection, trusted: caller.operator }
      : await teamProvider(env, params.team);
    return ConnectionTest.parse(await askRunner(env, params.team, { ask: "testModel", provider }));
  },

  "GET /teams/:team/model/local": async ({ env, params }) =>
    LocalCodex.parse(await askRunner(env, params.team, { ask: "describeLocalCodex" })),

  async "POST /teams/:team/model/local"({ env, params }) {
    const connection = ModelConnectionInput.parse(await askRunner(env, params.team, { ask: "readLocalCodex" }));
    return saveConnection(env, params.team, connection, true);
  },
} satisfies Partial<Handlers>;
