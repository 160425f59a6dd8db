import http from "node:http";
import type net from "node:net";
import type { Duplex } from "node:stream";
import { limits } from "../../protocol/limits.ts";

/** A way out of a sandbox. It is handed the connections made to its port; `close` destroys them all. */
export type Door = { accept(socket: net.Socket): void; close(): void };

const REFUSAL_LINGER_MS = 1000;

export const TOO_MANY_CONNECTIONS = `Slipway allows a sandbox ${limits.proxyConnections} connections at once. Close some and try again.`;

/** Passes on a bounded number of connections. Those past the limit go to `refuse`. */
export function boundedDoor(
  serve: (socket: net.Socket) => void,
  refuse: (socket: net.Socket) => void = (socket) => socket.destroy(),
): Door {
  const sockets = new Set<net.Socket>();
  let closed = false;
  return {
    accept(socket) {
      socket.on("error", () => socket.destroy());
      // Even a refusal holds a descriptor for a moment, so a flood gets none.
      if (closed || socket.destroyed || sockets.size >= 2 * limits.proxyConnections) return void socket.destroy();
      sockets.add(socket);
      socket.once("close", () => sockets.delete(socket));
      if (sockets.size > limits.proxyConnections) return refuse(socket);
      socket.allowHalfOpen = true;
      serve(socket.setNoDelay());
    },
    close() {
      closed = true;
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Feeds a server that listens nowhere itself. */
export function httpDoor(server: http.Server): Door {
  return boundedDoor(
    (socket) => {
      server.emit("connection", socket);
      socket.resume();
    },
    (socket) => refuseConnection(socket, 503, TOO_MANY_CONNECTIONS),
  );
}

/** Answers on a socket that no HTTP server manages, and closes it. */
export function refuseConnection(socket: Duplex, status: number, sentence: string): void {
  const body = `${sentence}\n`;
  const head = [
    `HTTP/1.1 ${status} ${http.STATUS_CODES[status]}`,
    "content-type: text/plain; charset=utf-8",
    `content-length: ${Buffer.byteLength(body)}`,
    "connection: close",
  ];
  // Closing with unread input would reset the connection, and the client might lose the sentence.
  socket.resume().end(`${head.join("\r\n")}\r\n\r\n${body}`);
  setTimeout(() => socket.destroy(), REFUSAL_LINGER_MS).unref();
}
