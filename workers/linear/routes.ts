import { eq } from "drizzle-orm";
import { z } from "zod";
import { audit } from "../audit/log.ts";
import { publicOrigin } from "../auth/origins.ts";
import { database } from "../bindings.ts";
import type { Handlers } from "../http/handlers.ts";
import { seal } from "../vault/vault.ts";
import { newToken, query } from "./api.ts";
import { describeLinear, findLinearConnection } from "./store.ts";
import { linearConnections } from "./tables.ts";

const IDENTITY = "query Identity { viewer { displayName organization { id name } } }";
const Identity = z.object({
  viewer: z.object({ displayName: z.string(), organization: z.object({ id: z.string(), name: z.string() }) }),
});

export const linearHandlers = {
  async "GET /teams/:team/linear"({ env, http, params: { team } }) {
    const row = await findLinearConnection(env, team);
    return { connection: row ? describeLinear(row) : null, url: `${publicOrigin(http)}/api/v1/linear-hooks/${team}` };
  },

  async "PUT /teams/:team/linear"(request) {
    const { env, params, caller, body } = request;
    const [{ team }, { apiUrl, clientId }] = [params, body];
    const token = await newToken(body);
    const { viewer } = await query({ apiUrl, token }, IDENTITY, {}, Identity);
    const row = {
      team,
      apiUrl,
      clientId,
      sealedClientSecret: await seal(env, team, body.clientSecret),
      sealedWebhookSecret: await seal(env, team, body.webhookSecret),
      sealedToken: await seal(env, team, token),
      organisation: viewer.organization.id,
      workspace: viewer.organization.name,
      app: viewer.displayName,
      createdBy: caller.person,
      createdAt: Date.now(),
    };
    await database(env)
      .insert(linearConnections)
      .values(row)
      .onConflictDoUpdate({ target: linearConnections.team, set: row });
    await audit(request, "linearConnected", row.workspace);
    return describeLinear(row);
  },

  async "DELETE /teams/:team/linear"(request) {
    const { env, params } = request;
    const [row] = await database(env)
      .delete(linearConnections)
      .where(eq(linearConnections.team, params.team))
      .returning();
    if (row) await audit(request, "linearDisconnected", row.workspace);
    return {};
  },
} satisfies Partial<Handlers>;
