import ReconnectingWebSocket from "partysocket/ws";
import type { Bytes, Frame } from "./channel.ts";

const PING_MS = 10_000;
const PONG_MS = 5000;
/** Enough for three round trips on a very slow link. */
const HANDSHAKE_MS = 10_000;
/** How long a probed connection has to answer before a new one is raced against it. */
const HEAD_START_MS = 150;

type Timer = ReturnType<typeof setTimeout> | undefined;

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
  /** Gets a live connection as soon as can be. One that is merely slow is kept. */
  probe(): void;
  close(): void;
};

/** A WebSocket to the edge that reconnects, also when its traffic vanishes without a close. */
export function openSocket({ url, WebSocket, onMessage, onBytes, onStatus }: SocketOptions): Socket {
  let isClosed = false;
  let dialledAt = 0;
  let current = dial();
  /** Takes over if it opens before `current` has answered. A handshake takes longer than a ping on any link. */
  let rival: ReconnectingWebSocket | undefined;
  let unansweredPings = 0;
  let deadline: Timer;
  let headStart: Timer;

  function dial(): ReconnectingWebSocket {
    dialledAt = Date.now();
    const socket = new ReconnectingWebSocket(url.replace(/^http/, "ws"), [], {
      WebSocket,
      minReconnectionDelay: 200,
      maxReconnectionDelay: 3000,
      connectionTimeout: HANDSHAKE_MS,
      maxEnqueuedMessages: 0,
    });
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => {
      if (socket === rival) replaceWith(socket);
      if (!isClosed) onStatus?.(true);
    });
    socket.addEventListener("close", () => socket === current && lost());
    socket.addEventListener("message", ({ data }) => {
      heard();
      if (typeof data !== "string") onBytes?.(new Uint8Array(data));
      else if (data !== "pong") onMessage(data);
      // Anything but the newest ping's answer may have arrived long ago, while the page was frozen.
      else if (--unansweredPings <= 0) endRace();
    });
    return socket;
  }

  function replaceWith(socket: ReconnectingWebSocket): void {
    const replaced = current;
    [current, rival] = [socket, undefined];
    replaced.close();
    lost();
  }

  function lost(): void {
    unansweredPings = 0;
    heard();
    endRace();
    onStatus?.(false);
  }

  function heard(): void {
    if (deadline !== undefined) clearTimeout(deadline);
    deadline = undefined;
  }

  function endRace(): void {
    if (headStart !== undefined) clearTimeout(headStart);
    headStart = undefined;
    rival?.close();
    rival = undefined;
  }

  function ping(): void {
    if (current.readyState !== current.OPEN) return;
    current.send("ping");
    unansweredPings += 1;
    deadline ??= setTimeout(() => current.reconnect(), PONG_MS);
  }

  function probe(): void {
    if (isClosed) return;
    if (current.readyState === current.OPEN) {
      ping();
      headStart ??= setTimeout(() => {
        rival = dial();
      }, HEAD_START_MS);
    } else if (current.readyState !== current.CONNECTING || Date.now() - dialledAt > HANDSHAKE_MS) {
      // Its own `reconnect` would wait out the pause that has begun.
      replaceWith(dial());
    }
  }

  const pinger = setInterval(ping, PING_MS);
  return {
    send: (data) => void current.send(data),
    probe,
    close() {
      isClosed = true;
      clearInterval(pinger);
      heard();
      endRace();
      current.close();
    },
  };
}
