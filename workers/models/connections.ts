import { eq } from "drizzle-orm";
import type { EnvironmentSpec } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { type ModelAccess, ModelConnection, type ModelConnectionInput, type Provider } from "../../protocol/models.ts";
import { type Bindings, database } from "../bindings.ts";
import { modelConnections } from "./tables.ts";
import { seal, unseal } from "./vault.ts";

type ConnectionRow = typeof modelConnections.$inferSelect;

export function findConnection(env: Bindings, team: string): Promise<ConnectionRow | undefined> {
  return database(env).select().from(modelConnections).where(eq(modelConnections.team, team)).get();
}

export async function connectionRow(
  env: Bindings,
  team: string,
  { apiKey, ...input }: ModelConnectionInput,
  trusted: boolean,
): Promise<ConnectionRow> {
  const keyEnding = apiKey.length >= 20 ? apiKey.slice(-4) : "";
  return { team, ...input, sealedKey: await seal(env, team, apiKey), keyEnding, trusted, updatedAt: Date.now() };
}

export async function saveConnection(
  env: Bindings,
  team: string,
  input: ModelConnectionInput,
  trusted: boolean,
): Promise<ModelConnection> {
  const row = await connectionRow(env, team, input, trusted);
  await database(env)
    .insert(modelConnections)
    .values(row)
    .onConflictDoUpdate({ target: modelConnections.team, set: row });
  return ModelConnection.parse(row);
}

export async function teamProvider(env: Bindings, team: string): Promise<Provider> {
  const row = await findConnection(env, team);
  if (!row)
    throw new SlipwayError(
      "model_missing",
      "This team has no model connection, so there is no API key to use.",
      "Add one under Settings in the web app, then try again.",
    );
  return {
    kind: "provider",
    baseUrl: row.baseUrl,
    model: row.model,
    trusted: row.trusted,
    apiKey: await unseal(env, team, row.sealedKey),
  };
}

export async function modelAccess(env: Bindings, team: string, spec: EnvironmentSpec): Promise<ModelAccess> {
  return spec.scriptedModel ? { kind: "scripted" } : teamProvider(env, team);
}
