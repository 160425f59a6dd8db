import type { LookupAddress } from "node:dns";
import dns from "node:dns/promises";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import tls from "node:tls";
import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { type AddressRule, authorityOf, type Destination, destinationOf, mayReach } from "./addresses.ts";
import { trustedCertificates } from "./certificates.ts";
import { ConnectFailure } from "./connect-failure.ts";
import { ConnectionPool, type PooledRequest } from "./connection-pool.ts";
import { type Upstream, upstreamFor } from "./upstream.ts";

/** Behind an upstream proxy, local DNS may answer nothing at all. */
const LOOKUP_BEHIND_PROXY_MS = 2000;
const SHARED_IDLE_CONNECTIONS = 256;

export type NetworkOptions = AddressRule & {
  environment: NodeJS.ProcessEnv;
  /** The system's resolver by default. */
  lookup?(host: string): Promise<LookupAddress[]>;
};

export type OutboundRequest = {
  method: string;
  /** Sent as it is, where the URL's parser would have normalised it. */
  path?: string;
  headers: http.OutgoingHttpHeaders;
  /** Ends an attempt to connect. */
  signal: AbortSignal;
  /** The operator gave this address, so the address rule does not apply. */
  trusted?: boolean;
  /** From `plainPool`. By default the whole runner shares its connections. */
  pool?: ConnectionPool;
};

/** The runner's one way out. It fails with `address_refused` or with a ConnectFailure. */
export class Network {
  readonly #options: NetworkOptions;
  // A connection is judged once, when it is made, so those that skipped the rule are pooled apart.
  readonly #pools = new Map<string, ConnectionPool>();
  #caBundle: string | undefined;
  #secureContext: tls.SecureContext | undefined;

  constructor(options: NetworkOptions) {
    this.#options = options;
  }

  get addressRule(): AddressRule {
    return this.#options;
  }

  /** All that the runner trusts, as PEM text. */
  caBundle(): string {
    this.#caBundle ??= trustedCertificates(this.#options.environment);
    return this.#caBundle;
  }

  /** Opens a byte stream to a tenant's destination. */
  tunnel(destination: Destination, signal: AbortSignal): Promise<net.Socket> {
    return inTime((deadline) => this.#openStream(destination, false, deadline), signal);
  }

  /** Connections for one client's plain HTTP. Whoever writes its own requests could confuse a shared one. */
  plainPool(): ConnectionPool {
    return this.#createPool(false, false, 1);
  }

  /** Starts a request on a kept-alive connection. The caller writes the body and listens for errors. */
  request(url: URL, outbound: OutboundRequest): http.ClientRequest {
    const { method, path = url.pathname + url.search, headers, signal, trusted = false } = outbound;
    const destination = destinationOf(url);
    const secure = url.protocol === "https:";
    // Many proxies refuse CONNECT to port 80, so plain HTTP goes to them in absolute form.
    const upstream = secure ? undefined : upstreamFor("http", destination, this.#options.environment);
    const options: PooledRequest = {
      ...destination,
      agent: outbound.pool ?? this.#sharedPool(secure, trusted),
      connectSignal: signal,
      method,
      path: upstream ? url.origin + path : path,
      headers: { ...headers, ...upstream?.headers, host: url.host },
    };
    return http.request(options);
  }

  #sharedPool(secure: boolean, trusted: boolean): ConnectionPool {
    const kind = `${secure} ${trusted}`;
    const pool = this.#pools.get(kind) ?? this.#createPool(secure, trusted, SHARED_IDLE_CONNECTIONS);
    this.#pools.set(kind, pool);
    return pool;
  }

  #createPool(secure: boolean, trusted: boolean, mostIdle: number): ConnectionPool {
    const connect = async (destination: Destination, signal: AbortSignal): Promise<net.Socket> => {
      if (secure) return this.#secure(await this.#openStream(destination, trusted, signal), destination, signal);
      return this.#firstHop(destination, upstreamFor("http", destination, this.#options.environment), trusted, signal);
    };
    return new ConnectionPool(
      (destination, caller) => inTime((signal) => connect(destination, signal), caller),
      mostIdle,
    );
  }

  async #openStream(destination: Destination, trusted: boolean, signal: AbortSignal): Promise<net.Socket> {
    const upstream = upstreamFor("https", destination, this.#options.environment);
    const socket = await this.#firstHop(destination, upstream, trusted, signal);
    if (upstream) await askForTunnel(socket, upstream, destination, signal);
    return socket;
  }

  /** Applies the address rule, then connects to the destination or to the proxy that leads there. */
  async #firstHop(
    destination: Destination,
    upstream: Upstream | undefined,
    trusted: boolean,
    signal: AbortSignal,
  ): Promise<net.Socket> {
    const isAllowed = ({ address }: LookupAddress): boolean => trusted || mayReach(destination, address, this.#options);
    if (!upstream) {
      const allowed = (await this.#resolve(destination.host, signal)).filter(isAllowed);
      if (allowed.length === 0) throw addressRefused(destination);
      return dial(destination, allowed, signal);
    }
    if (!trusted) {
      const patience = AbortSignal.timeout(LOOKUP_BEHIND_PROXY_MS);
      const addresses = await this.#resolve(destination.host, patience).catch(() => []);
      // The proxy chooses among the addresses, so each of them must pass.
      if (!addresses.every(isAllowed)) throw addressRefused(destination);
    }
    try {
      const socket = await dial(upstream, await this.#resolve(upstream.host, signal), signal);
      return upstream.secure ? await this.#secure(socket, upstream, signal) : socket;
    } catch (error) {
      const cause = signal.aborted ? "the connection timed out" : ConnectFailure.from(error).message;
      throw new ConnectFailure("proxy", `the runner's own proxy is out of reach (${cause})`);
    }
  }

  #resolve(host: string, signal: AbortSignal): Promise<LookupAddress[]> {
    const family = net.isIP(host);
    if (family) return Promise.resolve([{ address: host, family }]);
    signal.throwIfAborted();
    const lookup = this.#options.lookup?.(host) ?? dns.lookup(host, { all: true });
    const gaveUp = once(signal, "abort").then(() => Promise.reject(signal.reason));
    return Promise.race([lookup, gaveUp]);
  }

  async #secure(socket: net.Socket, { host }: Destination, signal: AbortSignal): Promise<net.Socket> {
    this.#secureContext ??= tls.createSecureContext({ ca: this.caBundle() });
    const servername = net.isIP(host) ? undefined : host;
    const secured = tls.connect({ socket, host, servername, secureContext: this.#secureContext });
    return established(secured, "secureConnect", signal).catch((error: unknown) => {
      throw ConnectFailure.fromHandshake(error);
    });
  }
}

function addressRefused(destination: Destination): SlipwayError {
  const authority = authorityOf(destination);
  return new SlipwayError(
    "address_refused",
    `${authority} is a private address, which the operator has not opened.`,
    `The operator can open it by starting Slipway with \`--allow-private ${authority}\`.`,
  );
}

/** Gives one deadline to the lookup, the connection, the tunnel and the handshake together. */
async function inTime(
  connect: (signal: AbortSignal) => Promise<net.Socket>,
  caller?: AbortSignal,
): Promise<net.Socket> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), limits.providerConnectMs);
  try {
    return await connect(caller ? AbortSignal.any([caller, deadline.signal]) : deadline.signal);
  } catch (error) {
    if (error instanceof SlipwayError) throw error;
    const failure = ConnectFailure.from(error);
    if (!deadline.signal.aborted || failure.kind === "proxy") throw failure;
    throw new ConnectFailure("timeout", `the connection timed out after ${limits.providerConnectMs / 1000} s`);
  } finally {
    clearTimeout(timer);
  }
}

/** Connects to the very addresses that were judged: a second lookup could give others. */
function dial({ host, port }: Destination, addresses: LookupAddress[], signal: AbortSignal): Promise<net.Socket> {
  signal.throwIfAborted();
  const lookup: net.LookupFunction = (_host, _options, found) => process.nextTick(found, null, addresses);
  const keepAlive = { keepAlive: true, keepAliveInitialDelay: 30_000 };
  const socket = net.connect({ host, port, lookup, autoSelectFamily: true, noDelay: true, ...keepAlive });
  return established(socket, "connect", signal);
}

async function established(socket: net.Socket, event: string, signal: AbortSignal): Promise<net.Socket> {
  // An error between this function and the socket's next owner must not end the process.
  socket.on("error", () => socket.destroy());
  try {
    await once(socket, event, { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function askForTunnel(
  socket: net.Socket,
  upstream: Upstream,
  destination: Destination,
  signal: AbortSignal,
): Promise<void> {
  const path = authorityOf(destination);
  const headers = { ...upstream.headers, host: path, connection: "keep-alive" };
  const request = http.request({ method: "CONNECT", path, headers, createConnection: () => socket });
  request.on("error", () => socket.destroy()).end();
  try {
    const [{ statusCode }, , earlyBytes] = await once(request, "connect", { signal });
    if (statusCode !== 200) throw upstreamRefusal(statusCode);
    socket.unshift(earlyBytes);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

export function upstreamRefusal(status: number): ConnectFailure {
  const what = status === 407 ? "did not accept the runner's credentials" : "did not connect to it";
  return new ConnectFailure("proxy", `the runner's own proxy ${what} (HTTP ${status})`);
}
