import http from "node:http";
import type net from "node:net";
import type { Duplex } from "node:stream";
import type { Destination } from "./addresses.ts";

/** Longer than most commands between two model requests, and shorter than most servers keep a connection. */
const IDLE_MS = 55_000;

type Connect = (destination: Destination, signal?: AbortSignal) => Promise<net.Socket>;

/** Node hands an agent the options of a request, less its `signal`. */
export type PooledRequest = http.ClientRequestArgs & { connectSignal?: AbortSignal };

/** Keeps connections alive between requests, and leaves the making of them, TLS included, to `connect`. */
export class ConnectionPool extends http.Agent {
  readonly #connect: Connect;
  readonly #mostIdle: number;

  constructor(connect: Connect, mostIdle: number) {
    super({ keepAlive: true, keepAliveMsecs: 30_000, timeout: IDLE_MS });
    this.#connect = connect;
    this.#mostIdle = mostIdle;
  }

  override createConnection(options: PooledRequest, done?: (error: Error | null, socket: Duplex) => void): undefined {
    this.#connect({ host: String(options.host), port: Number(options.port) }, options.connectSignal).then(
      (socket) => done?.(null, socket),
      // Node's types ask for a socket even beside an error.
      (error: Error) => done && Reflect.apply(done, undefined, [error]),
    );
  }

  /** Node's own limit on idle connections is for each host, and tenants choose the hosts. */
  override keepSocketAlive(socket: Duplex): ReturnType<http.Agent["keepSocketAlive"]> {
    const idle = Object.values(this.freeSockets).flat();
    if (idle.length >= this.#mostIdle) idle[0]?.destroy();
    return super.keepSocketAlive(socket);
  }
}
