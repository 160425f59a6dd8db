import type { Context } from "hono";
import { base64url } from "jose";
import { SlipwayError } from "../../protocol/errors.ts";
import { publicOrigin, sessionSecret } from "../auth/sessions.ts";
import type { Bindings } from "../bindings.ts";
import type { Handlers } from "../http/handlers.ts";
import { digest } from "../ids.ts";
import { deliver } from "./deliver.ts";
import { findDevice, subscribe, unsubscribe } from "./devices.ts";
import { vapidKeys } from "./keys.ts";
import { testAlert } from "./wording.ts";

/** The browser session that authorised the request. Where there is a token, the cookie has not been checked. */
async function sessionOf(http: Context<{ Bindings: Bindings }>): Promise<string> {
  const secret = http.req.header("authorization") === undefined && (await sessionSecret(http));
  if (secret) return digest(secret);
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
    const origin = http.req.header("origin") ?? publicOrigin(http);
    await subscribe(env, { person: caller.person.id, session: await sessionOf(http), origin }, body);
    return {};
  },

  async "DELETE /push/subscription"({ env, http }) {
    await unsubscribe(env, await sessionOf(http));
    return {};
  },

  async "POST /push/test"({ env, http }) {
    const device = await findDevice(env, await sessionOf(http));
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
