import type http from "node:http";
import type { Duplex } from "node:stream";
import { WebSocket, WebSocketServer } from "ws";
import { limits } from "../../protocol/limits.ts";
import type { Mask } from "../values/mask.ts";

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

export type SocketRelay = { remote: WebSocket; mask: Mask | undefined; onBytes(count: number): void };

/** Completes a client's handshake, and passes whole messages both ways, so that a secret in one can be masked. */
export function relayWebSocket(
  request: http.IncomingMessage,
  connection: Duplex,
  earlyBytes: Buffer,
  { remote, mask, onBytes }: SocketRelay,
): void {
  const hide = (data: Buffer): Buffer => (mask ? Buffer.from(mask.hide(data.toString("latin1")), "latin1") : data);
  const handleProtocols = (): string | false => hide(Buffer.from(remote.protocol)).toString() || false;
  const abandon = (): void => remote.terminate();
  if (connection.destroyed) abandon();
  connection.once("close", abandon);
  new WebSocketServer({ ...OPTIONS, noServer: true, handleProtocols }).handleUpgrade(
    request,
    connection,
    earlyBytes,
    (client) => {
      connection.off("close", abandon);
      pass(client, remote, (data) => data);
      pass(remote, client, hide);
      remote.on("message", (data: Buffer) => onBytes(data.length));
      client.on("ping", () => remote.bufferedAmount === 0 && remote.ping());
      remote.resume();
    },
  );
}

function pass(from: WebSocket, to: WebSocket, change: (data: Buffer) => Buffer): void {
  from.on("error", () => from.terminate());
  from.on("message", (data: Buffer, binary) => {
    from.pause();
    to.send(change(data), { binary }, () => from.resume());
  });
  from.on("close", (code, reason) => {
    if (code === 1006) to.terminate();
    else if (code === 1005) to.close();
    else to.close(code, change(reason).equals(reason) ? reason : "");
  });
}
