import { setTimeout as sleep } from "node:timers/promises";
import type { ResponseOf, RouteName } from "../protocol/api.ts";
import { Client, type Input } from "../protocol/client.ts";
import { messageOf, problemOf, SlipwayError } from "../protocol/errors.ts";
import { type Config, findConfig } from "./config.ts";

const ANSWER_MS = 20_000;
const RETRY_MS = 2000;
const RETRY_PAUSE_MS = 250;

/** The API as the commands use it: with a deadline on every answer, and brief retries that repeat no effect. */
export class Connection {
  readonly team: string;
  readonly client: Client;
  readonly config: Config;

  constructor(config: Config = findConfig()) {
    this.config = config;
    this.team = config.team;
    this.client = new Client(config);
  }

  async call<Name extends RouteName>(name: Name, input: Input<Name>, retryMs = RETRY_MS): Promise<ResponseOf<Name>> {
    const idempotencyKey = name.startsWith("POST") ? crypto.randomUUID() : undefined;
    const deadline = performance.now() + retryMs;
    for (;;) {
      try {
        return await this.#attempt(name, { ...input, idempotencyKey });
      } catch (error) {
        if (problemOf(error).code !== "edge_unreachable" || performance.now() > deadline) throw error;
      }
      await sleep(RETRY_PAUSE_MS);
    }
  }

  async #attempt<Name extends RouteName>(name: Name, input: Input<Name>): Promise<ResponseOf<Name>> {
    // Cleared once the answer begins, so that a large download is not cut.
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(new Error(`nothing for ${ANSWER_MS / 1000} s`)), ANSWER_MS);
    try {
      return await this.client.call(name, { ...input, signal: timeout.signal });
    } catch (error) {
      throw this.#explained(error);
    } finally {
      clearTimeout(timer);
    }
  }

  #explained(error: unknown): SlipwayError {
    const { url } = this.config;
    if (!(error instanceof SlipwayError)) {
      const message = `Slipway at ${url} did not answer in full (${messageOf(error)}).`;
      return new SlipwayError("edge_unreachable", message, "Check that it is running; `slipway doctor` tells.");
    }
    if (error.code !== "unauthenticated") return error;
    const hint = "Use the cli.json in its data directory. Every start of Slipway leaves a working token there.";
    return new SlipwayError("unauthenticated", `Slipway at ${url} does not accept this token.`, hint);
  }
}
