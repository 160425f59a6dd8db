import type http from "node:http";
import type { Answer, Fetch } from "../protocol/client.ts";

// Node's own `fetch` takes longer to load, and to compile its parser, than most commands take otherwise.
// The modules here are not imported, because importing one loads all that it offers, and `node:http` offers that too.

const STALL_MS = 300_000;

export const httpFor = (url: string): Pick<typeof http, "request" | "globalAgent"> =>
  /^https:/i.test(url) ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");

function answerOf(message: http.IncomingMessage): Answer {
  const { pipeline, Readable } = process.getBuiltinModule("node:stream");
  const { statusCode: status = 0, headersDistinct } = message;
  const headers = Object.entries(headersDistinct).map(([name, values = []]): [string, string] => [
    name,
    values.join(", "),
  ]);
  const body =
    message.headers["content-encoding"] === "gzip"
      ? pipeline(message, process.getBuiltinModule("node:zlib").createGunzip(), () => {})
      : message;
  const ok = status >= 200 && status < 300;
  if (ok && !message.headers["content-type"]?.startsWith("application/json"))
    return new Response(status === 204 ? null : Readable.toWeb(body), { status, headers });
  const byName = new Map(headers);
  return {
    ok,
    status,
    headers: { get: (name) => byName.get(name) ?? null },
    json: () => process.getBuiltinModule("node:stream/consumers").json(body),
  };
}

/** As much of `fetch` as the API's client needs. It follows no redirect. */
export const plainFetch: Fetch = (url, { method, headers, body, signal }) =>
  new Promise((resolve, reject) => {
    const own = { "user-agent": "slipway", "accept-encoding": "gzip" };
    const request = httpFor(url).request(url, { method, headers: { ...own, ...headers }, signal });
    request.on("response", (message) => resolve(Promise.try(answerOf, message)));
    request.on("error", (error) => reject(signal?.reason ?? error));
    request.setTimeout(STALL_MS, () => {
      if (!request.socket?.isPaused()) request.destroy(new Error(`nothing for ${STALL_MS / 1000} s`));
    });
    // Node states no length of its own for the body of a DELETE.
    if (body !== undefined) request.setHeader("content-length", Buffer.byteLength(body));
    request.end(body);
  });
