import { base64url } from "jose";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Caller } from "../auth/access.ts";
import { browserOrigin } from "../auth/origins.ts";
import type { Handlers } from "../http/handlers.ts";
import { deliver } from "./deliver.ts";
import { findDevice, subscribe, unsubscribe } from "./devices.ts";
import { vapidKeys } from "./keys.ts";
import { testAlert } from "./wording.ts";

function sessionOf({ credential }: Caller): string {
  if (credential.kind === "session") return credential.hash;
  throw new SlipwayError(
    "forbidden",
    "Notifications belong to a browser's session, and this request has an API token.",
    "Turn them on under Settings in the web app.",
  );
}

async function requireOnCurve(p256dh: string): Promise<void> {
  const curve = { name: "ECDH", namedCurve: "P-256" };
  await crypto.subtle.importKey("raw", base64url.decode(p256dh), curve, false, []).catch(() => {
    throw new SlipwayError("invalid_request", "keys.p256dh is not a point on P-256.", "Send what the browser gives.");
  });
}

export const pushHandlers = {
  "GET /push/key": async ({ env }) => ({ publicKey: (await vapidKeys(env)).publicKey }),

  async "PUT /push/subscription"({ env, http, caller, body }) {
    await requireOnCurve(body.keys.p256dh);
    const origin = browserOrigin(http);
    await subscribe(env, { person: caller.person.id, session: sessionOf(caller), origin }, body);
    return {};
  },

  async "DELETE /push/subscription"({ env, caller }) {
    await unsubscribe(env, sessionOf(caller));
    return {};
  },

  async "POST /push/test"({ env, caller }) {
    const device = await findDevice(env, sessionOf(caller));
    if (!device) throw new SlipwayError("not_found", "This browser has no subscription.", "Turn notifications on.");
    const failure = await deliver(env, await vapidKeys(env), device, testAlert(device.language));
    if (!failure) return {};
    throw new SlipwayError(
      "push_failed",
      `The push service ${new URL(device.endpoint).host} did not take the notification (${failure.reason}).`,
      "Turn notifications off and on again. If that does not help, ask the operator whether Slipway can reach that host.",
    );
  },
} satisfies Partial<Handlers>;
