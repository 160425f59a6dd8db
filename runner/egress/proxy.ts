import { setMaxListeners } from "node:events";
import http from "node:http";
import type net from "node:net";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { SlipwayError } from "../../protocol/errors.ts";
import { coversHost, parseHostRule } from "../../protocol/hosts.ts";
import { limits } from "../../protocol/limits.ts";
import { authorityOf, type Destination, destinationOf } from "./addresses.ts";
import { ConnectFailure } from "./connect-failure.ts";
import type { ConnectionPool } from "./connection-pool.ts";
import { type Door, httpDoor, refuseConnection, TOO_MANY_CONNECTIONS } from "./door.ts";
import { type Network, upstreamRefusal } from "./network.ts";
import { replyTo } from "./reply.ts";

export type { Door };

export type ProxyPolicy = {
  /** Any host, or the listed ones alone. The address rule applies to both. */
  hosts: "public" | readonly string[];
  onBlocked?(blocked: { host: string; port: number; message: string }): void;
};

/** What the plain requests of one client connection share. `left` tells that it closed. */
type Visit = { pool: ConnectionPool; left: AbortSignal };

type Refusal = [status: number, sentence: string];

const LONGEST_HOST = 253;
/** A client that has finished sending looks like one that has gone, until something is written to it. */
const HALF_CLOSED_IDLE_MS = 60_000;
const NOT_A_PROXY_REQUEST: Refusal = [
  400,
  "This is Slipway's proxy. It takes CONNECT HOST:PORT, or a full http:// URL.",
];
const HOST_DIFFERS: Refusal = [400, "The Host header differs from the address in the request."];

const HOP_BY_HOP = ["connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "expect"];

/** The HTTP proxy of one sandbox. */
export function createProxy(network: Network, policy: ProxyPolicy): Door {
  const server = http.createServer({ requireHostHeader: false, keepAliveTimeout: 60_000 });
  // Without this, Node drops a request whose client has closed only its sending side.
  Object.assign(server, { httpAllowHalfOpen: true });
  server.on("connection", (socket) => {
    socket.once("end", () => socket.setTimeout(HALF_CLOSED_IDLE_MS, () => socket.destroy()));
  });
  server.on("connect", (request, client, earlyBytes) => void serveTunnel(network, policy, request, client, earlyBytes));

  // Pipelining puts any number of requests on one connection, so they are counted too.
  const forwarding = new Set<Promise<void>>();
  const visits = new WeakMap<net.Socket, Visit>();
  server.on("request", (request, response) => {
    if (forwarding.size >= limits.proxyConnections) return refuse(response, [503, TOO_MANY_CONNECTIONS]);
    const visit = visits.get(request.socket) ?? beginVisit(network, request.socket);
    visits.set(request.socket, visit);
    const served = servePlain(network, policy, visit, request, response).finally(() => forwarding.delete(served));
    forwarding.add(served);
  });
  return httpDoor(server);
}

async function serveTunnel(
  network: Network,
  policy: ProxyPolicy,
  request: http.IncomingMessage,
  client: Duplex,
  earlyBytes: Buffer,
): Promise<void> {
  const { host, port } = parseHostRule(request.url ?? "") ?? {};
  if (!host || !port || host.length > LONGEST_HOST) return refuseConnection(client, ...NOT_A_PROXY_REQUEST);
  const destination = { host, port };
  if (!hostMatches(request, destination, port)) return refuseConnection(client, ...HOST_DIFFERS);

  const left = new AbortController();
  client.once("close", () => left.abort());
  try {
    requireListed(policy, destination);
    const remote = await network.tunnel(destination, left.signal);
    client.write("HTTP/1.1 200 Connection established\r\n\r\n");
    remote.write(earlyBytes);
    splice(client, remote);
  } catch (error) {
    refuseConnection(client, ...refusalFor(error, destination, policy));
  }
}

/** Each direction ends by itself, so a half-close passes through; a failure of either ends both. */
function splice(client: Duplex, remote: net.Socket): void {
  remote.allowHalfOpen = true;
  const directions: [Duplex, Duplex][] = [
    [client, remote],
    [remote, client],
  ];
  for (const [from, to] of directions) {
    if (from.destroyed) to.destroy();
    from.pipe(to);
    from.once("close", () => (from.readableEnded && from.writableFinished ? to.end() : to.destroy()));
  }
}

/** Only the socket tells that a client left: a pipelined response that is still queued never does. */
function beginVisit(network: Network, client: net.Socket): Visit {
  const pool = network.plainPool();
  const left = new AbortController();
  setMaxListeners(0, left.signal);
  client.once("close", () => {
    left.abort();
    pool.destroy();
  });
  return { pool, left: left.signal };
}

async function servePlain(
  network: Network,
  policy: ProxyPolicy,
  { pool, left: signal }: Visit,
  request: http.IncomingMessage,
  response: http.ServerResponse,
): Promise<void> {
  const [, origin = "", rest = ""] = request.url?.match(/^(http:\/\/[^/?#\\@]+)([/?].*)?$/i) ?? [];
  const url = URL.parse(origin);
  if (!url || url.port === "0" || url.hostname.length > LONGEST_HOST) return refuse(response, NOT_A_PROXY_REQUEST);
  const destination = destinationOf(url);
  if (!hostMatches(request, destination, 80)) return refuse(response, HOST_DIFFERS);

  try {
    requireListed(policy, destination);
    const headers = endToEnd(request);
    // The body is framed as Node parsed it, whatever Connection names, so that it cannot pass for a second request.
    if (request.headers["transfer-encoding"]) headers["transfer-encoding"] = "chunked";
    else if (request.headers["content-length"]) headers["content-length"] = request.headers["content-length"];
    const path = rest.startsWith("/") ? rest : `/${rest}`;
    const outbound = network.request(url, { method: request.method ?? "GET", path, headers, signal, pool });
    const reply = await replyTo(request.pipe(outbound), signal);
    try {
      if (reply.statusCode === 407) throw upstreamRefusal(407);
      await pipeline(reply, response.writeHead(reply.statusCode ?? 502, endToEnd(reply)), { signal });
    } finally {
      if (!reply.complete || !outbound.writableEnded) outbound.destroy();
      reply.resume();
    }
  } catch (error) {
    if (response.headersSent) response.destroy();
    else refuse(response, refusalFor(error, destination, policy));
  } finally {
    request.unpipe().resume();
  }
}

function hostMatches(request: http.IncomingMessage, destination: Destination, defaultPort: number): boolean {
  return (request.headersDistinct.host ?? []).every((header) => {
    const named = parseHostRule(header);
    return named?.host === destination.host && (named.port ?? defaultPort) === destination.port;
  });
}

/** Runs before any lookup, since a DNS query alone can carry data out. */
function requireListed({ hosts }: ProxyPolicy, destination: Destination): void {
  if (hosts === "public" || coversHost(hosts, destination.host, destination.port)) return;
  const rule = [80, 443].includes(destination.port) ? destination.host : authorityOf(destination);
  throw new SlipwayError(
    "address_refused",
    `${authorityOf(destination)} is not among the hosts that this environment allows.`,
    `Allow it with \`slipway env update NAME --allow ${rule}\`, then build and publish the environment.`,
  );
}

function refusalFor(error: unknown, destination: Destination, policy: ProxyPolicy): Refusal {
  if (error instanceof SlipwayError) {
    const message = `${error.message} ${error.hint}`;
    policy.onBlocked?.({ ...destination, message });
    return [403, message];
  }
  const failure = ConnectFailure.from(error);
  return [failure.kind === "timeout" ? 504 : 502, `Cannot reach ${authorityOf(destination)}: ${failure.message}.`];
}

function refuse(response: http.ServerResponse, [status, sentence]: Refusal): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${sentence}\n`);
}

function endToEnd(message: http.IncomingMessage): http.OutgoingHttpHeaders {
  const named =
    message.headers.connection
      ?.toLowerCase()
      .split(",")
      .map((name) => name.trim()) ?? [];
  const isHopByHop = (name: string): boolean =>
    name.startsWith("proxy-") || HOP_BY_HOP.includes(name) || named.includes(name);
  return Object.fromEntries(Object.entries(message.headers).filter(([name]) => !isHopByHop(name)));
}
