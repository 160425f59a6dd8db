import type { z } from "zod";
import type { ParamsOf, ResponseOf, RouteName, Routes } from "./api.ts";
import { messageOf, type Problem, SlipwayError } from "./errors.ts";

/** It has to be a whole `Response` only if it is a success and not JSON. */
export type Answer = Pick<Response, "ok" | "status"> & { headers: Pick<Headers, "get">; json(): Promise<unknown> };

export type Fetch = (
  url: string,
  request: {
    method: string | undefined;
    headers: Record<string, string>;
    body: Uint8Array<ArrayBuffer> | string | undefined;
    signal: AbortSignal | undefined;
  },
) => Promise<Answer>;

export type ClientOptions = {
  /** The deployment's origin. */
  url: string;
  /** Without one, the browser's cookie is used. */
  token?: string;
  /** The default is the platform's own. */
  fetch?: Fetch | undefined;
};

export type Address<Name extends RouteName> = ParamsOf<Name> &
  (Routes[Name] extends { query: infer Query } ? { query?: z.input<Query> } : unknown);

export type Input<Name extends RouteName> = Address<Name> &
  (Routes[Name] extends { body: infer Body } ? { body: z.input<Body> } : unknown) & {
    /** The request's body, for a route that takes raw bytes. */
    bytes?: Uint8Array<ArrayBuffer>;
    idempotencyKey?: string;
    signal?: AbortSignal;
  };

type Call = {
  query?: object;
  body?: unknown;
  bytes?: Uint8Array<ArrayBuffer>;
  idempotencyKey?: string;
  signal?: AbortSignal;
};

/** Calls the API by route name. A JSON answer comes parsed, bytes come as the response, and a failure throws. */
export class Client {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  url<Name extends RouteName>(name: Name, address: Address<Name>): string {
    const values: Record<string, unknown> & Call = address;
    const path = name.replace(/^\w+ /, "").replace(/:(\w+)/g, (_, key) => encodeURIComponent(String(values[key])));
    const url = new URL(`/api/v1${path}`, this.#options.url);
    for (const [key, value] of Object.entries(values.query ?? {})) {
      if (value !== undefined) url.searchParams.set(key, String(value));
    }
    return url.href;
  }

  async call<Name extends RouteName>(name: Name, input: Input<Name>): Promise<ResponseOf<Name>> {
    const { body, bytes, idempotencyKey, signal }: Call = input;
    const { token, fetch: send = fetch } = this.#options;
    const headers: Record<string, string> = {};
    if (token) headers.authorization = `Bearer ${token}`;
    if (idempotencyKey) headers["idempotency-key"] = idempotencyKey;
    if (body !== undefined) headers["content-type"] = "application/json";
    const request = { method: name.split(" ")[0], headers, body: bytes ?? JSON.stringify(body), signal };
    const response: Answer = await send(this.url(name, input), request).catch((error) => {
      throw signal?.aborted ? error : this.#unreachable(messageOf(error.cause ?? error));
    });
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    if (response.ok) return (isJson ? await response.json() : response) as ResponseOf<Name>;
    if (!isJson) throw this.#unreachable(`HTTP ${response.status}`);
    throw SlipwayError.from(((await response.json()) as { error: Problem }).error);
  }

  #unreachable(cause: string): SlipwayError {
    const message = `Slipway at ${this.#options.url} did not answer (${cause}).`;
    return new SlipwayError("edge_unreachable", message, "Check that it is running and that you are online.");
  }
}
