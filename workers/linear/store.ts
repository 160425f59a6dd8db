import { and, eq } from "drizzle-orm";
import type { z } from "zod";
import { SlipwayError } from "../../protocol/errors.ts";
import type { LinearConnection } from "../../protocol/linear.ts";
import { type Bindings, database } from "../bindings.ts";
import { seal, unseal } from "../vault/vault.ts";
import { newToken, query, TokenRefused } from "./api.ts";
import { type LinearRow, linearConnections } from "./tables.ts";

export type Linear = <Schema extends z.ZodType>(
  document: string,
  variables: object,
  schema: Schema,
) => Promise<z.output<Schema>>;

export const findLinearConnection = (env: Bindings, team: string): Promise<LinearRow | undefined> =>
  database(env).select().from(linearConnections).where(eq(linearConnections.team, team)).get();

export function describeLinear({ workspace, app, createdBy, createdAt }: LinearRow): LinearConnection {
  return { workspace, app, createdBy, createdAt };
}

async function renewToken(env: Bindings, row: LinearRow): Promise<string> {
  const { team } = row;
  const token = await newToken({ ...row, clientSecret: await unseal(env, team, row.sealedClientSecret) });
  await database(env)
    .update(linearConnections)
    .set({ sealedToken: await seal(env, team, token) })
    .where(and(eq(linearConnections.team, team), eq(linearConnections.createdAt, row.createdAt)));
  return token;
}

/** Asks Linear as the team's app. */
export async function linearOf(env: Bindings, team: string): Promise<Linear> {
  const row = await findLinearConnection(env, team);
  if (!row) throw new SlipwayError("not_found", "The team has no connection to Linear.", "Connect it again.");
  const access = { apiUrl: row.apiUrl, token: await unseal(env, team, row.sealedToken) };
  return (document, variables, schema) =>
    query(access, document, variables, schema).catch(async (error) => {
      if (!(error instanceof TokenRefused)) throw error;
      access.token = await renewToken(env, row);
      return query(access, document, variables, schema);
    });
}
