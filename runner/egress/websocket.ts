import type http from "node:http";
import type { Duplex } from "node:stream";
import { WebSocket, WebSocketServer } from "ws";
import { limits } from "../../protocol/limits.ts";

const OPTIONS = { perMessageDeflate: false, maxPayload: limits.socketMessageBytes };

/** The server answered with this status instead of opening a WebSocket. */
export class SocketRefused extends Error {
  readonly status: number;

  constructor(status: number) {
    super(`The server refused the WebSocket with HTTP ${status}.`);
    this.status = status;
  }
}

/** Makes a client's handshake anew on `connection`. The socket comes paused. */
export function openWebSocket(url: string, all: http.OutgoingHttpHeaders, connection: Duplex): Promise<WebSocket> {
  const protocols = String(all["sec-websocket-protocol"] ?? "").match(/[^\s,]+/g) ?? [];
  const headers = Object.fromEntries(Object.entries(all).filter(([name]) => !name.startsWith("sec-websocket-")));
  return new Promise<WebSocket>((resolve, reject) => {
    const socket = new WebSocket(url, protocols, { ...OPTIONS, headers, createConnection: () => connection });
    socket.on("error", reject);
    socket.on("unexpected-response", (_request, { statusCode = 502 }) => reject(new SocketRefused(statusCode)));
    socket.on("open", () => {
      socket.pause();
      resolve(socket);
    });
  }).catch((error) => {
    connection.destroy();
    throw error;
  });
}

export type SocketRelay = {
  remote: WebSocket;
  /** What becomes of each message from the client. Nothing drops it. */
  outgoing?(data: Buffer): Buffer | undefined;
  /** What becomes of each message to it, and of all else that the server says. */
  incoming(data: Buffer): Buffer;
};

/** Completes a client's handshake, and passes whole messages both ways, so that a secret in one can be masked. */
export function relayWebSocket(
  request: http.IncomingMessage,
  connection: Duplex,
  earlyBytes: Buffer,
  { remote, outgoing = (data) => data, incoming }: SocketRelay,
): void {
  const handleProtocols = (): string | false => incoming(Buffer.from(remote.protocol)).toString() || false;
  const abandon = (): void => remote.terminate();
  if (connection.destroyed) abandon();
  connection.once("close", abandon);
  new WebSocketServer({ ...OPTIONS, noServer: true, handleProtocols }).handleUpgrade(
    request,
    connection,
    earlyBytes,
    (client) => {
      connection.off("close", abandon);
      pass(client, remote, outgoing);
      pass(remote, client, incoming);
      client.on("ping", () => remote.bufferedAmount === 0 && remote.ping());
      remote.resume();
    },
  );
}

function pass(from: WebSocket, to: WebSocket, change: (data: Buffer) => Buffer | undefined): void {
  from.on("error", () => from.terminate());
  from.on("message", (data: Buffer, binary) => {
    const changed = change(data);
    if (!changed) return;
    from.pause();
    to.send(changed, { binary }, () => from.resume());
  });
  from.on("close", (code, reason) => {
    if (code === 1006) to.terminate();
    else if (code === 1005) to.close();
    else to.close(code, change(reason)?.equals(reason) ? reason : "");
  });
}
