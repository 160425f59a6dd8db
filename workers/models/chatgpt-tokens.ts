import { and, eq } from "drizzle-orm";
import { SlipwayError } from "../../protocol/errors.ts";
import { type Bindings, database } from "../bindings.ts";
import { digest } from "../ids.ts";
import { ledgerObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";
import { seal, unseal } from "../vault/vault.ts";
import { claimsOf, refresh, type Tokens } from "./chatgpt.ts";
import { type ConnectionRow, modelConnections } from "./tables.ts";

const EXPIRY_MARGIN_MS = 30_000;
const STORE_PAUSES_MS = [200, 1000, 5000];

export function signedOut(): SlipwayError {
  return new SlipwayError(
    "model_key_rejected",
    "ChatGPT has ended this connection's sign-in.",
    "Sign in with ChatGPT again under Settings, then continue.",
  );
}

export async function sealTokens(env: Bindings, team: string, tokens: Tokens): Promise<Partial<ConnectionRow>> {
  return {
    sealedKey: await seal(env, team, tokens.access_token),
    expiresAt: claimsOf(tokens.access_token).expiresAt,
    ...(tokens.refresh_token && { sealedRefreshToken: await seal(env, team, tokens.refresh_token) }),
  };
}

/** `rejected` is the digest of a token that the provider would not take. */
async function isStale(
  env: Bindings,
  { team, sealedKey, expiresAt }: ConnectionRow,
  rejected: string | undefined,
): Promise<boolean> {
  if (expiresAt !== null && expiresAt < Date.now() + EXPIRY_MARGIN_MS) return true;
  return rejected !== undefined && rejected === (await digest(await unseal(env, team, sealedKey)));
}

/** A connection whose key is good to use, as far as anybody knows. */
export async function withFreshKey(env: Bindings, row: ConnectionRow, rejected?: string): Promise<ConnectionRow> {
  if (row.kind !== "chatgpt") return row;
  if (row.sealedRefreshToken === null) throw signedOut();
  return (await isStale(env, row, rejected)) ? unwrap(await ledgerObject(env, row.team).renew(row.id, rejected)) : row;
}

/** Only for the team's ledger. Of several who found the same token stale, all but the first find it renewed. */
export async function renewSignIn(
  env: Bindings,
  team: string,
  id: string,
  rejected: string | undefined,
): Promise<ConnectionRow> {
  const db = database(env);
  const isSame = and(eq(modelConnections.team, team), eq(modelConnections.id, id));
  const row = await db.select().from(modelConnections).where(isSame).get();
  if (!row?.sealedRefreshToken) throw signedOut();
  if (!(await isStale(env, row, rejected))) return row;
  const tokens = await refresh(env, await unseal(env, team, row.sealedRefreshToken));
  const change = tokens ? await sealTokens(env, team, tokens) : { sealedRefreshToken: null };
  const store = async (): Promise<unknown> => db.update(modelConnections).set(change).where(isSame);
  // The old refresh token is spent, so losing the new one would end the sign-in.
  await STORE_PAUSES_MS.reduce((attempt, pause) => attempt.catch(() => scheduler.wait(pause).then(store)), store());
  if (!tokens) throw signedOut();
  return { ...row, ...change };
}
