import type { MiddlewareHandler } from "hono";
import { publicOrigin } from "../auth/origins.ts";
import type { Http, HttpEnvironment } from "../bindings.ts";

/** web/public/frame.html, in which the web app shows a task's HTML files and MCP Apps. */
export const FRAME_PATH = "/frame.html";

/** Scripts run there, from no origin and with no source but the page itself. */
const FRAME_HEADERS = {
  "content-security-policy": [
    // An app's script hears of a form's submission only if forms are allowed. None can be sent anywhere.
    "sandbox allow-scripts allow-forms",
    "default-src 'none'",
    "script-src 'unsafe-inline' 'unsafe-eval' data: blob:",
    "style-src 'unsafe-inline' data: blob:",
    "img-src data: blob:",
    "media-src data: blob:",
    "font-src data: blob:",
    "form-action 'none'",
    "frame-ancestors 'self'",
  ].join("; "),
  // The policy covers neither WebRTC nor the connection that a browser opens before it refuses a navigation.
  "connection-allowlist": "()",
  "x-dns-prefetch-control": "off",
};

/** A source without a scheme takes the page's own, which a proxy may hide. No source can name an IPv6 address. */
function frameSources(http: Http): string {
  const hosts = new Set([http.req.url, publicOrigin(http)].map((url) => new URL(url).host));
  return [...hosts].map((host) => (/^[\w.-]+(:\d+)?$/.test(host) ? host + FRAME_PATH : "'self'")).join(" ");
}

function appPolicy(http: Http): string {
  return [
    "default-src 'self'",
    "img-src 'self' data: blob:",
    `frame-src ${frameSources(http)}`,
    "worker-src 'self'",
    "manifest-src 'self'",
    "object-src 'none'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
    "form-action 'self'",
  ].join("; ");
}

/** A Cloudflare zone may put scripts into pages. The same word stops compression, so other files go without it. */
export function forbidRewriting(headers: Headers): void {
  if (headers.get("content-type")?.startsWith("text/html")) headers.append("cache-control", "no-transform");
}

/** A route that has set one of these headers keeps its own. */
export const safetyHeaders: MiddlewareHandler<HttpEnvironment> = async (http, next) => {
  await next();
  if (http.res.status === 101) return;
  const headers = {
    ...(http.req.path === FRAME_PATH ? FRAME_HEADERS : { "content-security-policy": appPolicy(http) }),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
  };
  for (const [name, value] of Object.entries(headers)) if (!http.res.headers.has(name)) http.header(name, value);
  if (http.req.path.startsWith("/api/")) http.header("cache-control", "no-store");
};
