import { eq } from "drizzle-orm";
import { importPKCS8, SignJWT } from "jose";
import { z } from "zod";
import { SlipwayError } from "../../protocol/errors.ts";
import { type Bindings, database } from "../bindings.ts";
import { unseal } from "../vault/vault.ts";
import { gitHubApi } from "./github.ts";
import { type ForgeRow, type GitHubAppRow, gitHubApps } from "./tables.ts";

/** A token lasts an hour. One is handed out for this long, and a runner gets a new one after as long again. */
export const TOKEN_PERIOD_MS = 20 * 60_000;

export const AppSecrets = z.object({
  pem: z.string(),
  client_secret: z.string(),
  /** An App that GitHub cannot send events to has none. */
  webhook_secret: z.string().nullish(),
});

/** `fetch` can only read code. With a repository, a token has all of the App's permissions there and none elsewhere. */
export type Grant = "fetch" | { repository: string };

/** Only strings, since a request must not wait for another request's call. */
const minted = new Map<string, { token: string; until: number }>();

export async function secretsOf(env: Bindings, app: GitHubAppRow): Promise<z.infer<typeof AppSecrets>> {
  return AppSecrets.parse(JSON.parse(await unseal(env, app.id, app.sealedSecrets)));
}

/** GitHub hands out PKCS #1, and Web Crypto takes only PKCS #8, which is that behind the name of its algorithm. */
function asPkcs8(pem: string): string {
  if (!pem.includes("RSA PRIVATE KEY")) return pem;
  const key = Uint8Array.fromBase64(pem.replace(/-----.*?-----/g, "")).toHex();
  const tagged = (tag: string, hex: string): string =>
    `${tag}82${(hex.length / 2).toString(16).padStart(4, "0")}${hex}`;
  const wrapped = tagged("30", `020100300d06092a864886f70d0101010500${tagged("04", key)}`);
  return `-----BEGIN PRIVATE KEY-----\n${Uint8Array.fromHex(wrapped).toBase64()}\n-----END PRIVATE KEY-----`;
}

export async function installationToken(env: Bindings, forge: ForgeRow, grant: Grant): Promise<string> {
  const key = JSON.stringify([forge.id, grant]);
  for (const [other, { until }] of minted) if (until < Date.now()) minted.delete(other);
  const known = minted.get(key);
  if (known) return known.token;

  const app = await database(env)
    .select()
    .from(gitHubApps)
    .where(eq(gitHubApps.id, forge.app ?? ""))
    .get();
  if (!app)
    throw new SlipwayError("not_found", "The connection's GitHub App has been removed.", "Connect the forge again.");
  // GitHub allows ten minutes, by a clock that may differ from this one.
  const proof = await new SignJWT()
    .setProtectedHeader({ alg: "RS256", typ: "JWT" })
    .setIssuer(app.clientId)
    .setIssuedAt("1 minute ago")
    .setExpirationTime("5 minutes")
    .sign(await importPKCS8(asPkcs8((await secretsOf(env, app)).pem), "RS256"));
  const body =
    grant === "fetch" ? { permissions: { contents: "read" } } : { repositories: [grant.repository.split("/")[1]] };
  const path = `/app/installations/${forge.installation}/access_tokens`;
  const { token } = await gitHubApi(app.url, proof).call(path, z.object({ token: z.string() }), {
    method: "POST",
    body,
  });
  minted.set(key, { token, until: Date.now() + TOKEN_PERIOD_MS });
  return token;
}
