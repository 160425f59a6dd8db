import { SlipwayError } from "../../protocol/errors.ts";
import { digest } from "../ids.ts";

export async function hmac(secret: Uint8Array, content: string): Promise<Uint8Array> {
  const key = await crypto.subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return new Uint8Array(await crypto.subtle.sign("HMAC", key, new TextEncoder().encode(content)));
}

/** As GitHub, Gitea and Linear sign: the HMAC in hex, under the secret's own characters. One of `contents` has to match. */
export async function requireSignature(
  secret: string,
  signature: string | undefined,
  contents: string[],
): Promise<void> {
  const hint = "Set the webhook's secret to the one that Slipway has.";
  if (!signature) throw new SlipwayError("unauthenticated", "The request is not signed.", hint);
  // Comparing digests tells nothing of the signature by the time that it takes.
  const given = await digest(signature.replace(/^sha256=/, ""));
  for (const content of contents)
    if (given === (await digest((await hmac(new TextEncoder().encode(secret), content)).toHex()))) return;
  throw new SlipwayError("unauthenticated", "The request's signature does not match.", hint);
}
