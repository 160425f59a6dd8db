import { setMaxListeners } from "node:events";
import http from "node:http";
import type net from "node:net";
import type { Duplex } from "node:stream";
import { SlipwayError } from "../../protocol/errors.ts";
import { coversHost, parseHostRule } from "../../protocol/hosts.ts";
import { limits } from "../../protocol/limits.ts";
import { authorityOf, type Destination, destinationOf } from "./addresses.ts";
import type { ConnectionPool } from "./connection-pool.ts";
import { type Door, httpDoor, refuseConnection, TOO_MANY_CONNECTIONS } from "./door.ts";
import { forward, type Refusal, refusalFor, refuse } from "./forward.ts";
import type { Network } from "./network.ts";

export type { Door };

export type ProxyPolicy = {
  /** Any host, or the listed ones alone. The address rule applies to both. */
  hosts: "public" | readonly string[];
  onBlocked?(blocked: { host: string; port: number; message: string }): void;
};

/** What the plain requests of one client connection share. `left` tells that it closed. */
type Visit = { pool: ConnectionPool; left: AbortSignal };

const LONGEST_HOST = 253;
/** A client that has finished sending looks like one that has gone, until something is written to it. */
const HALF_CLOSED_IDLE_MS = 60_000;
const NOT_A_PROXY_REQUEST: Refusal = [
  400,
  "This is Slipway's proxy. It takes CONNECT HOST:PORT, or a full http:// URL.",
];
const HOST_DIFFERS: Refusal = [400, "The Host header differs from the address in the request."];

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
    refuseConnection(client, ...reportedRefusal(error, destination, policy));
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
    const path = rest.startsWith("/") ? rest : `/${rest}`;
    await forward(network, url, request, response, { path, signal, pool });
  } catch (error) {
    refuse(response, reportedRefusal(error, destination, policy));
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

function reportedRefusal(error: unknown, destination: Destination, policy: ProxyPolicy): Refusal {
  const [status, message] = refusalFor(error, destination);
  if (error instanceof SlipwayError) policy.onBlocked?.({ ...destination, message });
  return [status, message];
}
