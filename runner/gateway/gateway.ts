import http from "node:http";
import type net from "node:net";
import type { Duplex } from "node:stream";
import { type Problem, problemOf, SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Funding } from "../../protocol/link.ts";
import { mediaTypeOf } from "../../protocol/media.ts";
import type { Usage } from "../../protocol/tasks.ts";
import { type Door, httpDoor, refuseConnection } from "../egress/door.ts";
import type { Network } from "../egress/network.ts";
import { confineRequest, forwardedHeaders } from "./model-request.ts";
import { REALTIME_PATH, relayCall } from "./realtime.ts";
import { answerError, relay } from "./relay.ts";
import { relaySearch, SEARCH_PATH } from "./search.ts";
import { GatewayTurn, type TurnOptions } from "./turn.ts";

/** Codex makes one request at a time for each of its agents. */
const REQUESTS_AT_ONCE = 32;
const BYTES_AT_ONCE = 2 * limits.modelRequestBytes;

/** Slipway's own: the body is a prompt, and the answer the picture. */
const IMAGES_PATH = "/images";

/** One sandbox's way to its model. It adds the key, which the sandbox never holds, meters usage and keeps to budgets. */
export class Gateway implements Door {
  readonly #network: Network;
  readonly #door: Door;
  /** The requests in flight, with the size of each body so far. */
  readonly #inFlight = new Map<http.ServerResponse, number>();
  #turn: GatewayTurn | undefined;
  #call: Duplex | undefined;

  constructor(network: Network) {
    this.#network = network;
    // Codex closes idle connections itself; closing them here would race with its next request.
    const server = http.createServer(
      { keepAliveTimeout: 0 },
      (request, response) => void this.#serve(request, response),
    );
    server.on("upgrade", (request, connection, earlyBytes) => this.#upgrade(request, connection, earlyBytes));
    this.#door = httpDoor(server);
  }

  accept(socket: net.Socket): void {
    this.#door.accept(socket);
  }

  /** Serves requests until `shut`. */
  open(turn: TurnOptions): void {
    this.shut();
    this.#turn = new GatewayTurn(turn);
  }

  fund(funding: Funding): void {
    if (this.#turn) this.#turn.funding = funding;
  }

  /** Aborts what is in flight. `problem` is the latest model failure, unless a success followed it. */
  shut(): { usage: Usage | null; problem: Problem | null; retryAt?: number } {
    const turn = this.#turn;
    this.#turn = undefined;
    turn?.end();
    for (const response of this.#inFlight.keys()) {
      if (!response.writableEnded) response.destroy();
    }
    this.#inFlight.clear();
    return { usage: turn?.usage ?? null, problem: turn?.problem ?? null, retryAt: turn?.retryAt };
  }

  close(): void {
    this.shut();
    this.#door.close();
  }

  async #serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const [path, query] = request.url?.split("?") ?? [];
    const isSearch = request.url === SEARCH_PATH && this.#turn?.maySearch;
    const draw = path === IMAGES_PATH && this.#turn?.options.draw;
    if (request.method !== "POST" || (request.url !== "/v1/responses" && !isSearch && !draw)) {
      const message = "Slipway's model gateway does not serve this request.";
      return answerError(response, 404, { code: "not_found", message, hint: "It serves POST /v1/responses." });
    }
    try {
      const turn = this.#admit(response);
      const [text, headers] = [await this.#read(request, response), forwardedHeaders(request.headers)];
      turn.signal.throwIfAborted();
      if (isSearch) return await relaySearch(this.#network, turn, { text, headers }, response);
      if (draw) {
        const image = await draw({ prompt: text, wishes: Object.fromEntries(new URLSearchParams(query)) }, turn);
        return void response.writeHead(200, { "content-type": mediaTypeOf(image) }).end(image);
      }
      const body = confineRequest(turn.options.rewrite?.(text) ?? text, turn.maySearch);
      turn.requested(String(body.model));
      await relay(this.#network, turn, { body, headers }, response);
    } catch (error) {
      request.resume();
      if (response.headersSent || !(error instanceof SlipwayError)) response.destroy();
      else answerError(response, 400, problemOf(error));
    } finally {
      this.#inFlight.delete(response);
    }
  }

  #upgrade(request: http.IncomingMessage, connection: Duplex, earlyBytes: Buffer): void {
    const turn = this.#turn;
    const url = URL.parse(request.url ?? "", "http://gateway");
    const model = url?.pathname === REALTIME_PATH && url.searchParams.get("model");
    if (!model || !turn?.options.onCallFailed || this.#call?.destroyed === false) {
      refuseConnection(connection, 404, "Slipway's model gateway serves one WebSocket, and only during a call.");
      return;
    }
    this.#call = connection;
    void relayCall(this.#network, turn, { request, connection, earlyBytes, model });
  }

  #admit(response: http.ServerResponse): GatewayTurn {
    if (!this.#turn) {
      throw new SlipwayError(
        "forbidden",
        "The model can be reached only while a turn runs.",
        "Send the task a prompt.",
      );
    }
    if (this.#inFlight.size >= REQUESTS_AT_ONCE) {
      throw new SlipwayError(
        "line_full",
        `A sandbox may have ${REQUESTS_AT_ONCE} model requests at once.`,
        "Wait for one to end.",
      );
    }
    this.#inFlight.set(response, 0);
    return this.#turn;
  }

  async #read(request: http.IncomingMessage, response: http.ServerResponse): Promise<string> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      this.#inFlight.set(response, size);
      const total = this.#inFlight.values().reduce((sum, bytes) => sum + bytes);
      if (size > limits.modelRequestBytes || total > BYTES_AT_ONCE) {
        const refusal = new SlipwayError(
          "too_large",
          `The request to the model is too large: the limit is ${limits.modelRequestBytes / 2 ** 20} MB for one, and twice that at once.`,
          "Fork the task from a turn before its largest images, or start a new one.",
        );
        if (this.#turn) this.#turn.problem = problemOf(refusal);
        throw refusal;
      }
      chunks.push(chunk);
    }
    return Buffer.concat(chunks).toString();
  }
}
