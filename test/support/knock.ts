import { EventEmitter, once } from "node:events";
import { json } from "node:stream/consumers";
import WebSocket from "ws";
import type { Problem } from "../../protocol/errors.ts";

export type Headers = Record<string, string>;

/** How the edge answered a request or an upgrade. Only a refusal has a problem. */
export type Answer = { status: number } & Partial<Problem>;

export const bearer = (token: string): Headers => ({ authorization: `Bearer ${token}` });

/** One socket that does not connect again, with all that it has received. */
export class PlainSocket {
  readonly messages = [];
  readonly answer: Promise<Answer>;
  /** Resolves once the edge has said that it closes. */
  readonly closed: Promise<void>;
  readonly #socket: WebSocket;
  readonly #changes = new EventEmitter();

  constructor(url: string, headers: Headers) {
    // After its close frame, workerd keeps the connection of a client that has never spoken for many seconds.
    const socket = new WebSocket(url, { headers, closeTimeout: 0 });
    this.#socket = socket;
    this.closed = new Promise((resolve) => socket.on("close", () => resolve()));
    this.answer = new Promise((resolve, reject) => {
      socket.on("open", () => resolve({ status: 101 })).on("error", reject);
      socket.on("unexpected-response", (_, response) =>
        json(response).then(({ error }) => resolve({ status: response.statusCode, ...error }), reject),
      );
    });
    socket.on("message", (data, isBinary) => {
      if (!isBinary) this.#changes.emit("change", this.messages.push(JSON.parse(String(data))));
    });
  }

  get isOpen(): boolean {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /** Gives the first message for which `condition` holds, once there is one. */
  async hears(condition: (message) => unknown = () => true) {
    while (!this.messages.some(condition)) await once(this.#changes, "change");
    return this.messages.find(condition);
  }

  [Symbol.dispose](): void {
    this.#socket.terminate();
  }
}

/** Makes a request, or with the method "SOCKET" opens one, only to see whether it is let in. */
export async function knock(method: string, url: string, headers: Headers, body?: string): Promise<Answer> {
  if (method === "SOCKET") {
    using socket = new PlainSocket(url, headers);
    return await socket.answer;
  }
  const response = await fetch(url, { method, headers, body, redirect: "manual" });
  const text = await response.text();
  return { status: response.status, ...(response.status >= 400 && JSON.parse(text).error) };
}
