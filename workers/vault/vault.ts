import { base64url, EncryptJWT, type JWTPayload, jwtDecrypt } from "jose";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Bindings } from "../bindings.ts";
import { digest } from "../ids.ts";
import { keyRing } from "./keys.ts";

type Contents = JWTPayload & { secret: string };

async function encrypt(env: Bindings, contents: Contents): Promise<string> {
  const { newest } = keyRing(env.VAULT_KEY);
  const kid = (await digest(base64url.encode(newest))).slice(0, 8);
  return new EncryptJWT(contents).setProtectedHeader({ alg: "dir", enc: "A256GCM", kid }).encrypt(newest);
}

async function decrypt(env: Bindings, sealed: string, audience?: string): Promise<Contents | undefined> {
  for (const key of keyRing(env.VAULT_KEY).all) {
    const opened = await jwtDecrypt<Contents>(sealed, key, { audience }).catch(() => undefined);
    if (opened) return opened.payload;
  }
  return undefined;
}

/** Encrypts a secret for one owner, such as a team: copied into another's row, it does not open. */
export function seal(env: Bindings, owner: string, secret: string): Promise<string> {
  return encrypt(env, { secret, aud: owner });
}

export async function unseal(env: Bindings, owner: string, sealed: string): Promise<string> {
  const contents = await decrypt(env, sealed, owner);
  if (contents) return contents.secret;
  throw new SlipwayError(
    "wrong_state",
    "A stored secret was encrypted under a master key that this deployment no longer has.",
    "Save the secret again, or have the operator put that key back into VAULT_KEY.",
  );
}

/** Nothing if no key opens it. */
export async function sealAnew(env: Bindings, sealed: string): Promise<string | undefined> {
  const contents = await decrypt(env, sealed);
  return contents && encrypt(env, contents);
}

/** How everything begins that is sealed under the newest key. */
export async function newestHeader(env: Bindings): Promise<string> {
  const sealed = await seal(env, "", "");
  return sealed.slice(0, sealed.indexOf(".") + 1);
}
