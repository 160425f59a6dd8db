import { EventEmitter, once } from "node:events";
import path from "node:path";
import { dependencies } from "../../package.json" with { type: "json" };
import { type Assignment, type PoolMessage, PROTOCOL } from "../../protocol/fleet.ts";
import type { Pool } from "../../protocol/runners.ts";
import type { Socket } from "../../protocol/socket.ts";
import { Edge } from "../../runner/link/edge.ts";
import { Link } from "../../runner/link/link.ts";
import type { Install } from "./install.ts";
import { scratchDirectory } from "./scratch.ts";

export type BareOptions = { pool?: Pool; labels?: string[]; hello?: object; profile?: object };

export const MODELS = [{ id: "model", name: "Model", isDefault: true, efforts: ["low"], defaultEffort: "low" }];

/** An enrolled runner with the real sockets and nothing behind them, which says what a test tells it to. */
export class BareRunner {
  readonly edge: Edge;
  readonly token: string;
  readonly #messages: PoolMessage[] = [];
  readonly #changes = new EventEmitter();
  readonly #socket: Socket;
  readonly #links: Link[] = [];

  private constructor(edge: Edge, token: string, { hello, profile }: BareOptions) {
    this.edge = edge;
    this.token = token;
    const usual = {
      launcher: "container",
      system: "test",
      architecture: process.arch,
      localRepositories: false,
      ceilings: null,
    };
    const greeting = {
      ...{
        type: "hello",
        protocol: PROTOCOL,
        version: "0.1.0",
        capacity: 5,
        isStopping: false,
        standbys: [],
        snapshots: [],
      },
      profile: { ...usual, codex: dependencies["@openai/codex"], ...profile },
      ...hello,
    };
    this.#socket = edge.dialPool({
      onStatus: (connected) => connected && this.#socket.send(JSON.stringify(greeting)),
      onMessage: (data) => this.#changes.emit("change", this.#messages.push(JSON.parse(data))),
    });
  }

  static async start({ client, team, url }: Install, options: BareOptions = {}): Promise<BareRunner> {
    const { token } = await client.call("POST /teams/:team/enrolment-tokens", { team, body: { pool: options.pool } });
    const enrolment = await client.call("POST /runners", { body: { token, name: "bare", labels: options.labels } });
    return new BareRunner(new Edge(url, enrolment), enrolment.token, options);
  }

  get id(): string {
    return this.edge.runner;
  }

  /** Takes the oldest message of this type, once there is one. */
  async next(type: PoolMessage["type"]) {
    while (!this.#messages.some((message) => message.type === type)) await once(this.#changes, "change");
    return this.#messages.splice(
      this.#messages.findIndex((message) => message.type === type),
      1,
    )[0];
  }

  /** Takes up the next work that it is given. */
  async take(): Promise<{ assignment: Assignment; link: Link }> {
    const { assignment } = await this.next("assign");
    const ordered = Promise.withResolvers();
    const link = new Link(this.edge, assignment, path.join(scratchDirectory(), "spool"), ordered.resolve);
    this.#links.push(link);
    await ordered.promise;
    return { assignment, link };
  }

  [Symbol.dispose](): void {
    this.#socket.close();
    for (const link of this.#links) link.release();
  }
}
