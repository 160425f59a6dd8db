import { and, eq } from "drizzle-orm";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { jwtVerify, SignJWT } from "jose";
import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Person } from "../../protocol/values.ts";
import { recordInTeamsOf } from "../audit/log.ts";
import { database, type Http } from "../bindings.ts";
import { digest } from "../ids.ts";
import { keyRing } from "../vault/keys.ts";
import { issue } from "./credentials.ts";
import { browserOrigin, clientAddress, publicOrigin } from "./origins.ts";
import { isLive } from "./standing.ts";
import { credentials, users } from "./tables.ts";

const COOKIE = "slipway_session";

export function setPrivateCookie(http: Http, name: string, value: string, expiresAt: number): void {
  const secure = browserOrigin(http).startsWith("https:");
  setCookie(http, name, value, { httpOnly: true, sameSite: "Lax", secure, expires: new Date(expiresAt) });
}

async function setSession(http: Http, secret: string, expiresAt: number): Promise<void> {
  const cookie = await new SignJWT()
    .setJti(secret)
    .setExpirationTime(new Date(expiresAt))
    .setProtectedHeader({ alg: "HS256" })
    .sign(keyRing(http.env.SESSION_KEY).newest);
  setPrivateCookie(http, COOKIE, cookie, expiresAt);
}

/** The secret of the session that a validly signed cookie names. One that an older key signed is signed anew. */
export async function sessionSecret(http: Http): Promise<string | undefined> {
  const cookie = getCookie(http, COOKIE);
  if (!cookie) return undefined;
  const { newest, all } = keyRing(http.env.SESSION_KEY);
  for (const key of all) {
    const { jti, exp } =
      (await jwtVerify(cookie, key, { algorithms: ["HS256"] }).catch(() => undefined))?.payload ?? {};
    if (!jti || !exp) continue;
    if (key !== newest) await setSession(http, jti, exp * 1000);
    return jti;
  }
  return undefined;
}

export async function deviceName(http: Http): Promise<string> {
  const { default: Bowser } = await import("bowser");
  const { browser, os } = Bowser.parse(http.req.header("user-agent")?.slice(0, 500) || "unknown");
  return [browser.name, os.name].filter(Boolean).join(", ").slice(0, 100) || "Browser";
}

/** `method` is how the person proved who they are, for the audit log. */
export async function startSession(http: Http, person: Person, method: string): Promise<void> {
  const name = await deviceName(http);
  const { secret, expiresAt } = await issue(http.env, { kind: "session", user: person.id, name }, limits.sessionMs);
  await recordInTeamsOf(http.env, { person, address: clientAddress(http) }, "signedIn", `${name}, by ${method}`);
  await setSession(http, secret, expiresAt);
}

export function forgetSession(http: Http): void {
  deleteCookie(http, COOKIE);
}

/** The code is in the fragment, so that neither a server's log nor a chat's link preview can spend it. */
export async function issueLink(
  http: Http,
  user: string,
  lifetimeMs: number,
): Promise<{ url: string; expiresAt: number }> {
  const { secret, expiresAt } = await issue(http.env, { kind: "link", user }, lifetimeMs);
  return { url: `${publicOrigin(http)}/sign-in#${secret}`, expiresAt };
}

export async function signInByLink(http: Http, code: string): Promise<void> {
  const db = database(http.env);
  const isGiven = and(eq(credentials.hash, await digest(code)), eq(credentials.kind, "link"), isLive());
  const [link] = await db.delete(credentials).where(isGiven).returning();
  const person =
    link && (await db.select({ id: users.id, name: users.name }).from(users).where(eq(users.id, link.user)).get());
  if (!person)
    throw new SlipwayError(
      "link_invalid",
      "This sign-in link has been used or has expired.",
      "Run `npx slipway link` for a new one.",
    );
  await startSession(http, person, "link");
}
