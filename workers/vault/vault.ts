import { base64url, EncryptJWT, jwtDecrypt } from "jose";
import type { Bindings } from "../bindings.ts";

/** Encrypts a secret for one team: copied into another team's row, it does not open. */
export function seal(env: Bindings, team: string, secret: string): Promise<string> {
  return new EncryptJWT({ secret })
    .setAudience(team)
    .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
    .encrypt(base64url.decode(env.VAULT_KEY));
}

export async function unseal(env: Bindings, team: string, sealed: string): Promise<string> {
  const { payload } = await jwtDecrypt<{ secret: string }>(sealed, base64url.decode(env.VAULT_KEY), { audience: team });
  return payload.secret;
}
