import { SlipwayError } from "../../protocol/errors.ts";
import type { Http } from "../bindings.ts";

export function publicOrigin(http: Http): string {
  return new URL(http.env.PUBLIC_URL || http.req.url).origin;
}

/** Where the browser has the app. Unlike the request's own URL, it has the scheme that a proxy hides. */
export function browserOrigin(http: Http): string {
  return http.req.header("origin") ?? publicOrigin(http);
}

/** Cloudflare sets this header, and so does an embedded install's front. Neither passes a client's own on. */
export function clientAddress(http: Http): string | null {
  return http.req.header("cf-connecting-ip") ?? null;
}

/** A browser attaches the cookie whichever page asks, and a page on another port of this host counts as the same site. */
export function refuseOtherOrigins(http: Http): void {
  const origin = browserOrigin(http);
  if (origin !== publicOrigin(http) && URL.parse(origin)?.host !== new URL(http.req.url).host) throw foreign(origin);
}

/** Images, scripts and links name no origin, and reading some things wakes a task. */
export function refuseOtherSites(http: Http): void {
  if (http.req.header("sec-fetch-site")?.endsWith("-site")) throw foreign("other sites");
}

function foreign(source: string): SlipwayError {
  return new SlipwayError(
    "forbidden",
    `Requests from ${source} are not accepted.`,
    "Open Slipway at its public URL, or use an API token.",
  );
}
