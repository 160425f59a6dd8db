import http from "node:http";
import type { Duplex } from "node:stream";
import { WebSocket, WebSocketServer } from "ws";
import { listenOnLoopback } from "../support/ports.ts";

/** A request, or the one that opened a socket. */
export type Exchange = { method: string; path: string; token: string };

/** Sees what the edge is asked and what it says, whether or not that then arrives. */
export type Onlooker = {
  /** Gives what hears the answer. */
  onRequest(exchange: Exchange): (status: number | undefined) => void;
  onMessage(exchange: Exchange, message: string): void;
};

/** Does a step of relaying now or, in a partition, once that has healed. */
type Pass = (step: () => void) => void;

const exchangeOf = ({ method = "GET", url = "", headers }: http.IncomingMessage): Exchange => ({
  method,
  path: url,
  token: headers.authorization?.replace(/^Bearer /, "") ?? "",
});

/** One WebSocket on its way through the proxy. */
export class Wire {
  readonly path: string;
  /** The code with which the edge closed it, if it did. */
  closeCode: number | undefined;
  /** Says which of the edge's messages never arrive. */
  loses: ((message: string) => boolean) | undefined;
  /** While true, nothing passes, and neither end learns that the other has gone. */
  isHalfOpen = false;
  /** Whether the edge has sent its first message. */
  isGreeted = false;
  readonly #peer: WebSocket;
  readonly #edge: WebSocket;

  constructor(path: string, peer: WebSocket, edge: WebSocket, pass: Pass) {
    this.path = path;
    this.#peer = peer;
    this.#edge = edge;
    for (const [from, to] of [
      [peer, edge],
      [edge, peer],
    ] as const) {
      from.on("error", () => {});
      from.on("message", (data, isBinary) => {
        const message = String(data);
        this.isGreeted ||= from === edge;
        if (this.isHalfOpen || (from === edge && this.loses?.(message))) return;
        pass(() => to.send(isBinary ? data : message));
      });
      from.on("close", (code) => {
        if (from === edge) this.closeCode = code;
        if (this.isHalfOpen) return;
        // These two stand for the lack of a code, and cannot be sent.
        pass(() => (code === 1005 || code === 1006 ? to.terminate() : to.close(code)));
      });
    }
  }

  get isHealthy(): boolean {
    return !this.isHalfOpen && [this.#peer, this.#edge].every(({ readyState }) => readyState === WebSocket.OPEN);
  }

  /** Whether the runner or client has let go of its end. */
  get isAbandoned(): boolean {
    return this.#peer.readyState !== WebSocket.OPEN;
  }

  /** Stops reading from the edge, as a frozen client does. */
  stall(): void {
    this.#edge.pause();
  }

  resume(): void {
    this.#edge.resume();
  }

  drop(): void {
    this.#peer.terminate();
    this.#edge.terminate();
  }
}

/** Stands between the edge and runners or clients, and breaks what it is told to. */
export class FaultProxy {
  url = "";
  readonly #target: string;
  readonly #onlooker: Onlooker | undefined;
  readonly #wires: Wire[] = [];
  /** By token: what waits for a partition to heal. */
  readonly #heldUp = new Map<string, (() => void)[]>();
  /** One for each answer that is still to be lost. */
  readonly #losses: (() => void)[] = [];
  readonly #sockets = new WebSocketServer({ noServer: true });
  readonly #server = http
    .createServer((request, response) => this.#passFor(request)(() => this.#relay(request, response)))
    .on("upgrade", (request, socket, head) => {
      socket.on("error", () => socket.destroy());
      this.#passFor(request)(() => socket.destroyed || this.#upgrade(request, socket, head));
    });

  private constructor(target: string, onlooker: Onlooker | undefined) {
    this.#target = target;
    this.#onlooker = onlooker;
  }

  static async open(target: string, onlooker?: Onlooker): Promise<FaultProxy> {
    const proxy = new FaultProxy(target, onlooker);
    proxy.url = `http://127.0.0.1:${await listenOnLoopback(proxy.#server)}`;
    return proxy;
  }

  get wires(): Wire[] {
    return this.#wires.filter((wire) => wire.isHealthy);
  }

  get isPartitioned(): boolean {
    return this.#heldUp.size > 0;
  }

  /** Lets the edge carry out the next command, and cuts the connection in place of its answer. */
  loseAnswer(onLost: () => void): void {
    this.#losses.push(onLost);
  }

  /** Lets nothing pass for whoever has this token. Gives what heals that: then it all arrives late, as over TCP. */
  partition(token: string): () => void {
    const steps: (() => void)[] = [];
    this.#heldUp.set(token, steps);
    return () => {
      this.#heldUp.delete(token);
      for (const step of steps) step();
    };
  }

  [Symbol.dispose](): void {
    this.#server.close().closeAllConnections();
    for (const wire of this.#wires) wire.drop();
  }

  #passFor(request: http.IncomingMessage): Pass {
    const { token } = exchangeOf(request);
    return (step) => this.#heldUp.get(token)?.push(step) ?? step();
  }

  #relay(request: http.IncomingMessage, response: http.ServerResponse): void {
    if (request.destroyed) return;
    const { method, headers, url } = request;
    const pass = this.#passFor(request);
    const onAnswer = this.#onlooker?.onRequest(exchangeOf(request));
    const upstream = http.request(`${this.#target}${url}`, { method, headers, agent: false }, (answer) => {
      answer.on("error", () => response.destroy());
      onAnswer?.(answer.statusCode);
      const onLost = method !== "GET" && answer.statusCode === 200 && this.#losses.shift();
      if (!onLost) return pass(() => answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)));
      answer.resume();
      response.destroy();
      onLost();
    });
    request.pipe(upstream.on("error", () => response.destroy()));
  }

  #upgrade(request: http.IncomingMessage, socket: Duplex, head: Buffer): void {
    const { url = "", headers } = request;
    const edge = new WebSocket(`${this.#target}${url}`, { headers: { authorization: headers.authorization } });
    const giveUp = (): void => {
      socket.destroy();
      edge.terminate();
    };
    socket.on("error", giveUp).on("close", giveUp);
    edge.on("message", (data) => this.#onlooker?.onMessage(exchangeOf(request), String(data)));
    edge.on("error", giveUp).on("open", () =>
      this.#sockets.handleUpgrade(request, socket, head, (peer) => {
        socket.off("error", giveUp).off("close", giveUp);
        edge.off("error", giveUp);
        this.#wires.push(new Wire(url, peer, edge, this.#passFor(request)));
      }),
    );
  }
}
