import { buildPushPayload } from "@block65/webcrypto-web-push";
import { messageOf } from "../../protocol/errors.ts";
import type { Alert } from "../../protocol/push.ts";
import type { Bindings } from "../bindings.ts";
import { digest } from "../ids.ts";
import { type Device, dropDevice } from "./devices.ts";
import type { KeyPair } from "./keys.ts";

const ANSWER_MS = 10_000;
/** How long a push service keeps an alert for a device that is switched off. */
const TTL_SECONDS = 24 * 60 * 60;
const TOPIC_LENGTH = 32;
const REASON_CHARACTERS = 300;

export type Failure = {
  reason: string;
  /** Set if the service has not taken the alert and may do so later: the least time to wait. */
  retryAfterMs?: number;
};

/** Apple's service refuses a sender that names neither an https address with a domain nor a mailbox at one. */
function senderOf({ origin }: Device): string {
  return /^https:\/\/[^/]+\.[a-z]/.test(origin) ? origin : "mailto:slipway@example.com";
}

async function failureOf(response: Response): Promise<Failure> {
  const isText = /^(text\/plain|application\/json)/.test(response.headers.get("content-type") ?? "");
  // Only the first piece is read: the address is a person's to choose, and its answer can be endless.
  const reader = response.body?.getReader();
  const piece = isText ? await reader?.read() : undefined;
  await reader?.cancel();
  const words = new TextDecoder().decode(piece?.value).trim().slice(0, REASON_CHARACTERS);
  const reason = `HTTP ${response.status}${words && `: ${words}`}`;
  if (response.status !== 429 && response.status < 500) return { reason };
  return { reason, retryAfterMs: (Number(response.headers.get("retry-after")) || 0) * 1000 };
}

/** Hands one alert to one device's push service, and drops a device that the service no longer knows. */
export async function deliver(
  env: Bindings,
  keys: KeyPair,
  device: Device,
  alert: Alert,
): Promise<Failure | undefined> {
  // An alert that still waits at the service is replaced by a newer one with its topic.
  const topic = (await digest(alert.tag)).slice(0, TOPIC_LENGTH);
  const { headers, body } = await buildPushPayload(
    // At any lower urgency a phone that dozes is not woken.
    { data: alert, options: { ttl: TTL_SECONDS, urgency: "high", topic } },
    { endpoint: device.endpoint, expirationTime: null, keys: device },
    { ...keys, subject: senderOf(device) },
  );
  const signal = AbortSignal.timeout(ANSWER_MS);
  try {
    const response = await fetch(device.endpoint, { method: "POST", headers, body, redirect: "manual", signal });
    if (response.status === 404 || response.status === 410) await dropDevice(env, device);
    if (!response.ok) return await failureOf(response);
    await response.body?.cancel();
    return undefined;
  } catch (error) {
    // A service that is slow to answer has probably taken the alert.
    if (signal.aborted) return { reason: `no answer within ${ANSWER_MS / 1000} seconds` };
    return { reason: messageOf(error), retryAfterMs: 0 };
  }
}
