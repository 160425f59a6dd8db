import http from "node:http";
import type net from "node:net";
import type { Duplex } from "node:stream";
import type { Destination } from "./addresses.ts";

/** Longer than most commands between two model requests, and shorter than most servers keep a connection. */
const IDLE_MS = 55_000;

/** Keeps connections alive between requests, and leaves the making of them, TLS included, to `connect`. */
export class ConnectionPool extends http.Agent {
  readonly #connect: (destination: Destination) => Promise<net.Socket>;

  constructor(connect: (destination: Destination) => Promise<net.Socket>) {
    super({ keepAlive: true, keepAliveMsecs: 30_000, maxFreeSockets: 32, timeout: IDLE_MS });
    this.#connect = connect;
  }

  override createConnection(
    options: http.ClientRequestArgs,
    done?: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    this.#connect({ host: String(options.host), port: Number(options.port) }).then(
      (socket) => done?.(null, socket),
      // Node's types ask for a socket even beside an error.
      (error: Error) => done && Reflect.apply(done, undefined, [error]),
    );
  }
}
