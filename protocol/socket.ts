import ReconnectingWebSocket from "partysocket/ws";
import type { Bytes, Frame } from "./channel.ts";

const PING_MS = 10_000;
const PONG_MS = 5000;

export type SocketOptions = {
  url: string;
  /** Browsers use their own, with the cookie. Other clients pass one that sends a token. */
  WebSocket?: unknown;
  onMessage(data: string): void;
  onBytes?(bytes: Bytes): void;
  onStatus?(connected: boolean): void;
};

export type Socket = {
  /** Drops the message while disconnected: every peer starts afresh on a new connection. */
  send(data: Frame): void;
  /** Finds out now whether the connection is alive, and replaces it if not. */
  probe(): void;
  close(): void;
};

/** A WebSocket to the edge that reconnects, also when its traffic vanishes without a close. */
export function openSocket({ url, WebSocket, onMessage, onBytes, onStatus }: SocketOptions): Socket {
  const socket = new ReconnectingWebSocket(url.replace(/^http/, "ws"), [], {
    WebSocket,
    minReconnectionDelay: 200,
    maxReconnectionDelay: 3000,
    maxEnqueuedMessages: 0,
  });
  socket.binaryType = "arraybuffer";
  let deadline: ReturnType<typeof setTimeout> | undefined;

  function heard(): void {
    if (deadline !== undefined) clearTimeout(deadline);
    deadline = undefined;
  }

  function probe(): void {
    if (socket.readyState !== socket.OPEN) return;
    socket.send("ping");
    deadline ??= setTimeout(() => socket.reconnect(), PONG_MS);
  }

  const pinger = setInterval(probe, PING_MS);
  socket.addEventListener("open", () => onStatus?.(true));
  socket.addEventListener("close", () => {
    heard();
    onStatus?.(false);
  });
  socket.addEventListener("message", ({ data }) => {
    heard();
    if (typeof data !== "string") onBytes?.(new Uint8Array(data));
    else if (data !== "pong") onMessage(data);
  });

  return {
    send: (data) => void socket.send(data),
    probe,
    close() {
      clearInterval(pinger);
      heard();
      socket.close();
    },
  };
}
