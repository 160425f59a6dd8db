import { and, eq, gt, lt } from "drizzle-orm";
import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { base64url, jwtVerify, SignJWT } from "jose";
import { SlipwayError } from "../../protocol/errors.ts";
import { randomHex } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import { type Bindings, database } from "../bindings.ts";
import { digest } from "../ids.ts";
import { credentials } from "./tables.ts";

type Http = Context<{ Bindings: Bindings }>;

const COOKIE = "slipway_session";

export function publicOrigin(http: Http): string {
  return new URL(http.env.PUBLIC_URL || http.req.url).origin;
}

async function issue(
  env: Bindings,
  kind: "link" | "session",
  user: string,
  lifetimeMs: number,
): Promise<{ secret: string; expiresAt: number }> {
  const db = database(env);
  const [secret, createdAt] = [randomHex(48), Date.now()];
  const expiresAt = createdAt + lifetimeMs;
  await db.batch([
    db.delete(credentials).where(lt(credentials.expiresAt, createdAt)),
    db.insert(credentials).values({ hash: await digest(secret), kind, user, createdAt, expiresAt }),
  ]);
  return { secret, expiresAt };
}

/** The code is in the fragment, so that neither a server's log nor a chat's link preview can spend it. */
export async function issueLink(http: Http, user: string): Promise<{ url: string; expiresAt: number }> {
  const { secret, expiresAt } = await issue(http.env, "link", user, limits.signInLinkMs);
  return { url: `${publicOrigin(http)}/sign-in#${secret}`, expiresAt };
}

export async function signIn(http: Http, code: string): Promise<void> {
  const [link] = await database(http.env)
    .delete(credentials)
    .where(
      and(
        eq(credentials.hash, await digest(code)),
        eq(credentials.kind, "link"),
        gt(credentials.expiresAt, Date.now()),
      ),
    )
    .returning();
  if (!link)
    throw new SlipwayError(
      "link_invalid",
      "This sign-in link has been used or has expired.",
      "Run `npx slipway link` for a new one.",
    );

  const { secret, expiresAt } = await issue(http.env, "session", link.user, limits.sessionMs);
  const cookie = await new SignJWT()
    .setJti(secret)
    .setExpirationTime(new Date(expiresAt))
    .setProtectedHeader({ alg: "HS256" })
    .sign(base64url.decode(http.env.SESSION_KEY));
  const secure = (http.req.header("origin") ?? publicOrigin(http)).startsWith("https:");
  setCookie(http, COOKIE, cookie, { httpOnly: true, sameSite: "Lax", secure, expires: new Date(expiresAt) });
}

/** The secret of the session that a validly signed cookie names. */
export async function sessionSecret(http: Http): Promise<string | undefined> {
  const cookie = getCookie(http, COOKIE);
  if (!cookie) return undefined;
  const verified = await jwtVerify(cookie, base64url.decode(http.env.SESSION_KEY), { algorithms: ["HS256"] }).catch(
    () => undefined,
  );
  return verified?.payload.jti;
}

export async function signOut(http: Http): Promise<void> {
  const secret = await sessionSecret(http);
  if (secret)
    await database(http.env)
      .delete(credentials)
      .where(eq(credentials.hash, await digest(secret)));
  deleteCookie(http, COOKIE);
}
