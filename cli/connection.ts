import { setTimeout as sleep } from "node:timers/promises";
import type { ResponseOf, RouteName } from "../protocol/api.ts";
import { Client, type Input } from "../protocol/client.ts";
import type { Build } from "../protocol/environments.ts";
import { messageOf, problemOf, SlipwayError } from "../protocol/errors.ts";
import type { SocketOptions } from "../protocol/socket.ts";
import type { Task, TaskDetail } from "../protocol/tasks.ts";
import type { Transcript } from "../protocol/transcript.ts";
import { type Config, findConfig } from "./config.ts";
import type { OutageOptions } from "./outages.ts";
import { socketWithToken, watch } from "./watch.ts";

const ANSWER_MS = 20_000;
/** An upload has longer: the time that it takes at 50 kB a second. */
const UPLOAD_BYTES_PER_MS = 50;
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
    const idempotencyKey = name.startsWith("GET") ? undefined : crypto.randomUUID();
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

  /** The address of a task's routes. */
  at(task: string): { team: string; task: string } {
    return { team: this.team, task };
  }

  readTask(task: string): Promise<TaskDetail> {
    return this.call("GET /teams/:team/tasks/:task", this.at(task));
  }

  /** The task's journal, from its newest page or as far back as `reachesBack` asks. Throws if the task is deleted. */
  async *watchTask(
    task: string,
    reachesBack: (transcript: Transcript<Task>) => boolean = () => true,
  ): AsyncGenerator<Transcript<Task>> {
    const transcripts = watch<Task>({
      url: this.#client.url("GET /teams/:team/tasks/:task/socket", this.at(task)),
      token: this.#config.token,
      reachesBack: (transcript) => transcript.head.deleted || reachesBack(transcript),
      probe: () => this.#attempt("GET /teams/:team/tasks/:task", this.at(task)),
      hint: `The task is saved. When Slipway is back, \`slipway task show ${task}\` tells how it went.`,
    });
    for await (const transcript of transcripts) {
      if (transcript.head.deleted) {
        throw new SlipwayError("not_found", `Task ${task} has been deleted.`, "Its conversation and files are gone.");
      }
      yield transcript;
    }
  }

  /** The task's journal, from the start of `turn`. */
  watchTurn(task: string, turn: number): AsyncGenerator<Transcript<Task>> {
    return this.watchTask(task, ({ entries: [oldest] }) => (oldest?.turn ?? 0) < turn);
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

  /** What it takes to keep a channel to a terminal open. */
  terminalSocket(task: string, terminal: string): Pick<SocketOptions, "url" | "WebSocket"> & OutageOptions {
    return {
      url: this.#client.url("GET /teams/:team/tasks/:task/terminals/:terminal/socket", { ...this.at(task), terminal }),
      WebSocket: socketWithToken(this.#config.token),
      probe: () => this.#attempt("GET /teams/:team/tasks/:task", this.at(task)),
      hint: `When Slipway is back: slipway terminal attach ${task} ${terminal}`,
    };
  }

  async #attempt<Name extends RouteName>(name: Name, input: Input<Name>): Promise<ResponseOf<Name>> {
    // Cleared once the answer begins, so that a large download is not cut.
    const timeout = new AbortController();
    const patience = ANSWER_MS + (input.bytes?.length ?? 0) / UPLOAD_BYTES_PER_MS;
    const timer = setTimeout(() => timeout.abort(new Error(`nothing for ${Math.round(patience / 1000)} s`)), patience);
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
