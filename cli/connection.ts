import { setTimeout as sleep } from "node:timers/promises";
import type { ResponseOf, RouteName } from "../protocol/api.ts";
import { Client, type Input } from "../protocol/client.ts";
import type { Build } from "../protocol/environments.ts";
import { messageOf, problemOf, SlipwayError } from "../protocol/errors.ts";
import type { Task } from "../protocol/tasks.ts";
import type { Transcript } from "../protocol/transcript.ts";
import { type Config, findConfig } from "./config.ts";
import { watch } from "./watch.ts";

const ANSWER_MS = 20_000;
const RETRY_MS = 2000;
const RETRY_PAUSE_MS = 250;

/** The API as the commands use it: with a deadline on every answer, and brief retries that repeat no effect. */
export class Connection {
  readonly team: string;
  readonly #client: Client;
  readonly #config: Config;

  constructor(config: Config = findConfig()) {
    this.#config = config;
    this.team = config.team;
    this.#client = new Client(config);
  }

  async call<Name extends RouteName>(name: Name, input: Input<Name>): Promise<ResponseOf<Name>> {
    const idempotencyKey = name.startsWith("POST") ? crypto.randomUUID() : undefined;
    const deadline = performance.now() + RETRY_MS;
    for (;;) {
      try {
        return await this.#attempt(name, { ...input, idempotencyKey });
      } catch (error) {
        if (problemOf(error).code !== "edge_unreachable" || performance.now() > deadline) throw error;
      }
      await sleep(RETRY_PAUSE_MS);
    }
  }

  pageOf(task: string): string {
    return `${this.#config.url}/tasks/${task}`;
  }

  /** The task's journal, from the start of `turn` if one is given. */
  watchTask(task: string, turn?: number): AsyncGenerator<Transcript<Task>> {
    const address = { team: this.team, task };
    return watch<Task>({
      url: this.#client.url("GET /teams/:team/tasks/:task/socket", address),
      token: this.#config.token,
      reachesBack: ({ entries: [oldest] }) => turn === undefined || (oldest?.turn ?? 0) < turn,
      probe: () => this.#attempt("GET /teams/:team/tasks/:task", address),
      hint: `The task is saved. When Slipway is back, \`slipway task show ${task}\` tells how it went.`,
    });
  }

  /** The build's journal, from its start. */
  watchBuild({ id, environment }: Build): AsyncGenerator<Transcript<Build>> {
    return watch<Build>({
      url: this.#client.url("GET /teams/:team/builds/:build/socket", { team: this.team, build: id }),
      token: this.#config.token,
      reachesBack: () => false,
      probe: () => this.#attempt("GET /teams/:team/environments/:environment", { team: this.team, environment }),
      hint: "When Slipway is back, `slipway env list` tells how the build went.",
    });
  }

  async #attempt<Name extends RouteName>(name: Name, input: Input<Name>): Promise<ResponseOf<Name>> {
    // Cleared once the answer begins, so that a large download is not cut.
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(new Error(`nothing for ${ANSWER_MS / 1000} s`)), ANSWER_MS);
    try {
      return await this.#client.call(name, { ...input, signal: timeout.signal });
    } catch (error) {
      throw this.#explained(error);
    } finally {
      clearTimeout(timer);
    }
  }

  #explained(error: unknown): SlipwayError {
    const { url } = this.#config;
    if (!(error instanceof SlipwayError)) {
      const message = `Slipway at ${url} did not answer in full (${messageOf(error)}).`;
      return new SlipwayError("edge_unreachable", message, "Check that it is running; `slipway doctor` tells.");
    }
    if (error.code !== "unauthenticated") return error;
    const hint = "Use the cli.json in its data directory. Every start of Slipway leaves a working token there.";
    return new SlipwayError("unauthenticated", `Slipway at ${url} does not accept this token.`, hint);
  }
}
