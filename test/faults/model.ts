import http from "node:http";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { ModelRequest } from "../../runner/scripted/conversation.ts";
import { play } from "../../runner/scripted/player.ts";
import { call, hang, type Step, say } from "../../runner/scripted/steps.ts";
import { listenOnLoopback } from "../support/ports.ts";

/** Where each message that is carried out leaves its number. */
export const LOG_FILE = "ran.txt";

const ASK_FIRST = "Ask first.";
const REPLY = "Text streams for a while, so that faults land in the middle of it. 🌊 ".repeat(4);

export const promptFor = (number: number, needsApproval: boolean): string =>
  `Message ${number}.${needsApproval ? ` ${ASK_FIRST}` : ""}`;

export const numbersIn = (text: string): number[] =>
  [...text.matchAll(/^Message (\d+)\./gm)].map(([, number]) => Number(number));

type Item = ModelRequest["input"][number];

const promptsIn = (items: Item[]): string =>
  items.flatMap(({ role, content = [] }) => (role === "user" ? content.map(({ text }) => text) : [])).join("\n");

/**
 * A model without memory or doubt: it carries out whatever has been said since it last acted, even if it has done the
 * same before. So a message that Slipway gives it again after it has acted shows in the log twice.
 */
export class ObedientModel {
  url = "";
  requests = 0;
  /** By message: the numbers in the newest thread that held it, in order. */
  readonly threads = new Map<number, number[]>();
  /** The first messages of the threads whose next reply is never finished. */
  readonly stalled = new Set<number>();
  readonly #server = http.createServer({ keepAliveTimeout: 60_000 }, (request, response) =>
    this.#answer(request, response).catch(() => response.destroy()),
  );

  static async start(): Promise<ObedientModel> {
    const model = new ObedientModel();
    model.url = `http://127.0.0.1:${await listenOnLoopback(model.#server)}/v1`;
    return model;
  }

  [Symbol.dispose](): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const left = new AbortController();
    response.on("close", () => left.abort());
    const { input } = ModelRequest.parse(await json(request));
    this.requests += 1;
    const thread = numbersIn(promptsIn(input));
    for (const number of thread) this.threads.set(number, thread);
    const news = promptsIn(input.slice(input.findLastIndex(({ type }) => type === "function_call") + 1));
    const isStalled = numbersIn(news).length === 0 && this.stalled.delete(thread[0] ?? 0);
    const step = isStalled ? say(REPLY, { pauseAt: hang() }) : stepFor(news);
    const reply = await play([step], { codeMode: false, results: [], nextStep: 0 }, left.signal);
    await pipeline(reply.body, response.writeHead(reply.statusCode, reply.headers));
  }
}

function stepFor(news: string): Step {
  const numbers = [...new Set(numbersIn(news))];
  if (numbers.length === 0) return say(REPLY, { deltas: 30, delayMs: 50 });
  const escalation = { sandbox_permissions: "require_escalated", justification: "The message says to ask." };
  return call("exec_command", {
    cmd: `printf '%s\\n' ${numbers.join(" ")} >> ${LOG_FILE}`,
    yield_time_ms: 30_000,
    ...(news.includes(ASK_FIRST) && escalation),
  });
}
