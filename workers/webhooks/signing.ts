import { SlipwayError } from "../../protocol/errors.ts";
import type { Bindings } from "../bindings.ts";
import { digest } from "../ids.ts";
import { unseal } from "../vault/vault.ts";
import { hmac } from "./hmac.ts";
import { describeWebhook } from "./store.ts";
import type { WebhookRow } from "./tables.ts";

// The symmetric scheme of the Standard Webhooks specification.

const PREFIX = "whsec_";
const SECRET_BYTES = 32;
const TOLERANCE_SECONDS = 300;

export const newSecret = (): string => PREFIX + crypto.getRandomValues(new Uint8Array(SECRET_BYTES)).toBase64();

async function sign(secret: string, content: string): Promise<string> {
  return `v1,${(await hmac(Uint8Array.fromBase64(secret.slice(PREFIX.length)), content)).toBase64()}`;
}

export async function signatureHeaders(secrets: string[], id: string, body: string): Promise<Record<string, string>> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signatures = await Promise.all(secrets.map((secret) => sign(secret, `${id}.${timestamp}.${body}`)));
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signatures.join(" ") };
}

export async function signedHeaders(
  env: Bindings,
  webhook: WebhookRow,
  id: string,
  body: string,
): Promise<Record<string, string>> {
  const former = describeWebhook(webhook).formerSecretUntil && webhook.sealedFormerSecret;
  const secrets = [webhook.sealedSecret, ...(former ? [former] : [])].map((sealed) =>
    unseal(env, webhook.team, sealed),
  );
  return signatureHeaders(await Promise.all(secrets), id, body);
}

const unsigned = (message: string): SlipwayError =>
  new SlipwayError("unauthenticated", message, "Sign each request with the secret, as Standard Webhooks describes.");

/** Gives the id of an incoming request that `secret` has signed just now. Throws for any other. */
export async function verifiedId(secret: string, headers: Headers, body: string): Promise<string> {
  const [id, timestamp, signatures] = ["id", "timestamp", "signature"].map((name) => headers.get(`webhook-${name}`));
  if (!id || !timestamp || !signatures)
    throw unsigned("The request lacks webhook-id, webhook-timestamp or webhook-signature.");
  // Comparing digests tells nothing of the signature by the time that it takes.
  const expected = await digest(await sign(secret, `${id}.${timestamp}.${body}`));
  if (!(await Promise.all(signatures.split(" ", 10).map(digest))).includes(expected))
    throw unsigned("The request's signature does not match.");
  if (Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS) return id;
  throw unsigned("The request's webhook-timestamp is more than 5 minutes off.");
}
