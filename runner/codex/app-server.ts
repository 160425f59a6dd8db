import { z } from "zod";
import type { ClientRequest } from "../../protocol/codex/ClientRequest.ts";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { onLines } from "../lines.ts";
import type { Sandbox } from "../sandbox/description.ts";

const ANSWER_MS = 60_000;
const REFUSED = -32600;

const Message = z.object({
  id: z.union([z.number(), z.string().max(200)]).optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

type Method = ClientRequest["method"];
type ParamsOf<Name extends Method> = Extract<ClientRequest, { method: Name }>["params"];

type Listener = (method: string, params: unknown) => void;

export type IncomingRequest = {
  id: number | string;
  method: string;
  params: unknown;
  reply(result: unknown): void;
  refuse(message: string): void;
};

/** Codex passes over a line that has half of a surrogate pair, and never answers it. */
const wellFormed = (_key: string, value: unknown): unknown =>
  typeof value === "string" ? value.toWellFormed() : value;

export function codexFailed(message: string, code: "codex_failed" | "codex_ended" = "codex_failed"): SlipwayError {
  return new SlipwayError(code, message.slice(0, 2000), "The task's files are kept. Continue it, or send a message.");
}

/** JSON-RPC to a Codex app-server in a sandbox. What it says is parsed, and anything unparseable ends it. */
export class AppServer {
  /** Resolves, with the cause, once the sandbox is gone. */
  readonly ended: Promise<SlipwayError>;
  /** Without a taker, requests are refused: one left unanswered would hang Codex. */
  onRequest: ((request: IncomingRequest) => void) | undefined;
  readonly #listeners = new Set<Listener>();
  readonly #sandbox: Sandbox;
  readonly #calls = new Map<number | string, PromiseWithResolvers<unknown>>();
  #cause: SlipwayError | undefined;
  #lastId = 0;
  #holds = 0;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
    let complaint = "";
    sandbox.stderr.setEncoding("utf8").on("data", (text: string) => {
      complaint = (complaint + text).slice(-1000);
    });
    sandbox.stdout.on("error", (error) => this.#abandon(error.message));
    onLines(sandbox.stdout, (line) => this.#receive(line));
    this.ended = sandbox.exited.then((status) => {
      const how = status === 137 ? "was killed" : `ended with status ${status}. ${complaint.trim()}`;
      this.#cause ??= codexFailed(`Codex ${how}`.trim().replace(/\.?$/, "."), "codex_ended");
      for (const call of this.#calls.values()) call.reject(this.#cause);
      return this.#cause;
    });
  }

  get isAlive(): boolean {
    return this.#cause === undefined;
  }

  /** An app-server that does not answer in time is ended. */
  call<Name extends Method>(method: Name, params: ParamsOf<Name>): Promise<unknown> {
    const timer = setTimeout(() => this.#abandon(`It did not answer ${method} in ${ANSWER_MS / 1000} s.`), ANSWER_MS);
    return this.callPatiently(method, params).finally(() => clearTimeout(timer));
  }

  /** For a call whose answer waits on a tenant's program. */
  async callPatiently<Name extends Method>(method: Name, params: ParamsOf<Name>): Promise<unknown> {
    if (this.#cause) throw this.#cause;
    const id = ++this.#lastId;
    const call = Promise.withResolvers<unknown>();
    this.#calls.set(id, call);
    this.#write({ id, method, params });
    return call.promise.finally(() => this.#calls.delete(id));
  }

  /** Reads nothing more until `release` resolves. Codex then stops reading its commands' output in turn. */
  holdOutput(release: Promise<void>): void {
    if (!this.isAlive) return;
    this.#holds += 1;
    this.#sandbox.stdout.pause();
    void release.then(() => {
      this.#holds -= 1;
      if (this.#holds === 0) this.#sandbox.stdout.resume();
    });
  }

  /** Hears every notification until the returned function is called. */
  listen(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  notify(method: "initialized"): void {
    this.#write({ method });
  }

  async kill(): Promise<void> {
    this.#cause ??= codexFailed("Codex was ended.", "codex_ended");
    this.#sandbox.kill();
    await this.ended;
  }

  #receive(line: string): void {
    let message: z.infer<typeof Message>;
    try {
      message = Message.parse(JSON.parse(line));
    } catch {
      this.#abandon(`It wrote something that is not JSON-RPC: ${line.slice(0, 200)}`);
      return;
    }
    const { id, method, params, result, error } = message;
    if (id === undefined) this.#announce(method ?? "", params);
    else if (method) this.#take(id, method, params);
    else if (error) this.#calls.get(id)?.reject(codexFailed(`Codex refused a request: ${error.message}`));
    else this.#calls.get(id)?.resolve(result);
  }

  /** A listener that fails, as one that writes to a full disk does, ends this task's Codex and not the runner. */
  #announce(method: string, params: unknown): void {
    try {
      for (const listener of this.#listeners) listener(method, params);
    } catch (error) {
      this.#abandon(messageOf(error));
    }
  }

  #take(id: number | string, method: string, params: unknown): void {
    const reply = (result: unknown): void => this.#write({ id, result });
    const refuse = (message: string): void => this.#write({ id, error: { code: REFUSED, message } });
    if (this.onRequest) this.onRequest({ id, method, params, reply, refuse });
    else refuse("No turn is running, so nobody can answer.");
  }

  #write(message: object): void {
    if (this.#sandbox.stdin.writableLength > 16 * 1024 * 1024) this.#abandon("It stopped reading its input.");
    else this.#sandbox.stdin.write(`${JSON.stringify(message, wellFormed)}\n`);
  }

  #abandon(reason: string): void {
    this.#cause ??= codexFailed(`Codex had to be ended. ${reason}`, "codex_ended");
    this.#sandbox.kill();
  }
}
