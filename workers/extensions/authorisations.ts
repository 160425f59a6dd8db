import { and, eq } from "drizzle-orm";
import { randomHex } from "../../protocol/ids.ts";
import type { Authorisation } from "../../protocol/outfit.ts";
import { type Bindings, database } from "../bindings.ts";
import { digest } from "../ids.ts";
import { seal, unseal } from "../vault/vault.ts";
import { type Issuer, refreshOAuth } from "./oauth.ts";
import { isExtension, readExtension } from "./store.ts";
import { type ExtensionRow, extensions } from "./tables.ts";

/** What is sealed in a server's row. Only `grant` and `token` ever leave the edge. */
type Kept = { grant: string; token: string; refreshToken: string | undefined; issuer: Issuer };

export type Renewal = { extension: string; grant: string; rejected: string };

/** After the loss of a master key, the server is simply no longer authorised. */
async function open(env: Bindings, { team, kind, sealedSecret }: ExtensionRow): Promise<Kept | undefined> {
  return kind === "server" && sealedSecret
    ? unseal(env, team, sealedSecret).then(JSON.parse, () => undefined)
    : undefined;
}

export const sealAuthorisation = (env: Bindings, team: string, kept: Omit<Kept, "grant">): Promise<string> =>
  seal(env, team, JSON.stringify({ grant: randomHex(64), ...kept }));

export async function authorisationOf(env: Bindings, row: ExtensionRow): Promise<Authorisation | undefined> {
  const kept = await open(env, row);
  return kept && { extension: row.id, grant: kept.grant, token: kept.token };
}

/** Only for the team's ledger. Of several who were refused one token, all but the first find it renewed. */
export async function renewServerToken(
  env: Bindings,
  team: string,
  { extension, grant, rejected }: Renewal,
): Promise<string | null> {
  const row = await readExtension(env, team, extension);
  const kept = row?.enabled ? await open(env, row) : undefined;
  if (!row?.sealedSecret || !kept || (await digest(kept.grant)) !== (await digest(grant))) return null;
  if ((await digest(kept.token)) !== rejected) return kept.token;
  const tokens = kept.refreshToken ? await refreshOAuth(kept.issuer, kept.refreshToken) : undefined;
  const next = tokens && {
    ...kept,
    token: tokens.access_token,
    refreshToken: tokens.refresh_token ?? kept.refreshToken,
  };
  await database(env)
    .update(extensions)
    .set({ sealedSecret: next ? await seal(env, team, JSON.stringify(next)) : null })
    .where(and(isExtension(team, extension), eq(extensions.sealedSecret, row.sealedSecret)));
  return next?.token ?? null;
}
