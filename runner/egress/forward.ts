import type http from "node:http";
import { pipeline } from "node:stream/promises";
import { SlipwayError } from "../../protocol/errors.ts";
import { authorityOf, type Destination } from "./addresses.ts";
import { ConnectFailure } from "./connect-failure.ts";
import { type Network, type OutboundRequest, upstreamRefusal } from "./network.ts";
import { replyTo } from "./reply.ts";
import type { Swap } from "./swap.ts";

export type Refusal = [status: number, sentence: string];

const HOP_BY_HOP = ["connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "expect"];

export type Forwarding = Pick<OutboundRequest, "path" | "signal" | "pool"> & {
  swap?: Swap | undefined;
  onBytes?(count: number): void;
};

/** Passes a client's request on to `url` and the reply back, as a proxy does. It follows no redirect. */
export async function forward(
  network: Network,
  url: URL,
  request: http.IncomingMessage,
  response: http.ServerResponse,
  { swap, onBytes, ...options }: Forwarding,
): Promise<void> {
  const { signal } = options;
  const headers = swap?.headers ?? endToEnd(request);
  // The body is framed as Node parsed it, whatever Connection names, so that it cannot pass for a second request.
  if (request.headers["transfer-encoding"]) headers["transfer-encoding"] = "chunked";
  else if (request.headers["content-length"]) headers["content-length"] = request.headers["content-length"];
  const outbound = network.request(url, { ...options, method: request.method ?? "GET", headers });
  let reply: http.IncomingMessage | undefined;
  try {
    reply = await replyTo(request.pipe(outbound), signal);
    if (reply.statusCode === 407) throw upstreamRefusal(407);
    const status = reply.statusCode ?? 502;
    const own = endToEnd(reply);
    const isEmpty = request.method === "HEAD" || status === 204 || status === 304;
    const { headers: passed, filters = [] } =
      swap && !isEmpty ? swap.maskReply(own) : { headers: swap?.maskHeaders(own) ?? own };
    // After a length, Node encodes Content-Disposition once more, and refuses a file name outside ASCII.
    const { "content-length": length, ...others } = passed;
    response.writeHead(status, length === undefined ? others : { ...others, "content-length": length });
    if (length === undefined) response.flushHeaders();
    const passing = pipeline([reply, ...filters, response], { signal });
    if (onBytes) reply.on("data", (chunk: Buffer) => onBytes(chunk.length));
    await passing;
  } catch (error) {
    // A client tries again if a kept-alive connection turns out to be closed, but not after a 502.
    if (!reply && outbound.reusedSocket) response.destroy();
    throw error;
  } finally {
    if (reply && (!reply.complete || !outbound.writableEnded)) outbound.destroy();
    reply?.resume();
    request.unpipe().resume();
  }
}

export function refusalFor(error: unknown, destination: Destination): Refusal {
  if (error instanceof SlipwayError) return [403, `${error.message} ${error.hint}`];
  const failure = ConnectFailure.from(error);
  return [failure.kind === "timeout" ? 504 : 502, `Cannot reach ${authorityOf(destination)}: ${failure.message}.`];
}

/** A reply that has begun can only be cut off. */
export function refuse(response: http.ServerResponse, [status, sentence]: Refusal): void {
  if (response.headersSent) response.destroy();
  else
    response
      .writeHead(status, { "content-type": "text/plain; charset=utf-8", "proxy-status": "slipway" })
      .end(`${sentence}\n`);
}

export function endToEnd(message: http.IncomingMessage): http.OutgoingHttpHeaders {
  const named =
    message.headers.connection
      ?.toLowerCase()
      .split(",")
      .map((name) => name.trim()) ?? [];
  const isHopByHop = (name: string): boolean =>
    name.startsWith("proxy-") || HOP_BY_HOP.includes(name) || named.includes(name);
  return Object.fromEntries(Object.entries(message.headers).filter(([name]) => !isHopByHop(name)));
}
