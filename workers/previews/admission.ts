import { getCookie } from "hono/cookie";
import { serialize } from "hono/utils/cookie";
import { SlipwayError } from "../../protocol/errors.ts";
import { randomHex } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import { refusalOf } from "../auth/access.ts";
import { standingOf } from "../auth/standing.ts";
import { Tickets } from "../auth/tickets.ts";
import type { Bindings, Http } from "../bindings.ts";
import type { Pass } from "../objects/passes.ts";
import { seal, unseal } from "../vault/vault.ts";
import type { PreviewSite } from "./sites.ts";

// A ticket becomes a cookie that is good for one preview. It names a credential, which is judged at every request.

export const ENTRY_PATH = "/.slipway/enter";
export const COOKIE = "slipway_preview";

type Ticket = { origin: string; credential: string; path: string };

const tickets = new Tickets<Ticket>("preview", limits.previewTicketMs);

const isSecure = ({ origin }: PreviewSite): boolean => origin.startsWith("https:");
const cookieOf = (site: PreviewSite): string => (isSecure(site) ? `__Host-${COOKIE}` : COOKIE);

export async function issueTicket(env: Bindings, ticket: Ticket): Promise<string> {
  const secret = randomHex(48);
  await tickets.issue(env, secret, ticket);
  return `${ticket.origin}${ENTRY_PATH}?ticket=${secret}`;
}

/** Nothing if the ticket has been used, has expired or is another preview's. */
export async function redeemTicket(http: Http, site: PreviewSite): Promise<Response | undefined> {
  const ticket = await tickets.take(http.env, http.req.query("ticket") ?? "");
  if (ticket?.origin !== site.origin) return undefined;
  const value = await seal(http.env, site.origin, ticket.credential);
  const cookie = serialize(cookieOf(site), value, {
    path: "/",
    httpOnly: true,
    sameSite: "Lax",
    secure: isSecure(site),
  });
  const location = new URL(site.origin + ticket.path).href;
  return new Response(null, { status: 303, headers: { location, "set-cookie": cookie, "cache-control": "no-store" } });
}

/** Nothing if the request has no cookie that still counts. It throws if its person may not do this. */
export async function passFor(http: Http, site: PreviewSite): Promise<Pass | undefined> {
  refuseOthers(http, site);
  const cookie = getCookie(http, cookieOf(site));
  const credential = cookie && (await unseal(http.env, site.origin, cookie).catch(() => undefined));
  const standing = credential && (await standingOf(http.env, credential, site));
  if (!credential || !standing) return undefined;
  const sendsOnSocket = http.req.header("upgrade") !== undefined && !refusalOf(standing, "work", site);
  const permission = ["GET", "HEAD"].includes(http.req.raw.method) && !sendsOnSocket ? "read" : "work";
  const refusal = refusalOf(standing, permission, site);
  if (refusal) throw refusal;
  return { person: standing.person, credential, permission, expiresAt: standing.credential.expiresAt };
}

/** Previews are one site to a browser, so it would let one of them use another's cookie. */
function refuseOthers({ req }: Http, site: PreviewSite): void {
  const refusal = (message: string): SlipwayError => new SlipwayError("forbidden", message, "Open it from its task.");
  const isForeign = req.header("sec-fetch-site")?.endsWith("-site") && req.header("sec-fetch-dest") !== "document";
  // A page that sends no referrer sends no origin either.
  const isOwn = req.header("sec-fetch-site") === "same-origin" || (req.header("origin") ?? site.origin) === site.origin;
  if (isForeign || !isOwn) throw refusal("A preview answers only its own pages.");
  if (req.header("service-worker"))
    throw refusal("A preview cannot have a service worker, which would see its tickets.");
}
