import { once } from "node:events";
import http from "node:http";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { findPrompt, ModelRequest, offersTools, type Progress, progressSince } from "./conversation.ts";
import { errorReply, play, type ScriptedReply } from "./player.ts";
import { HttpFailure, type Step, say } from "./steps.ts";

/** `at` is `performance.now()` when the request's headers arrived. */
export type RecordedRequest = { at: number; headers: http.IncomingHttpHeaders; body: ModelRequest };

export class Script {
  /** Send this, alone or within a longer prompt, to play the steps. */
  readonly prompt: string = `script-${crypto.randomUUID().slice(0, 13)}`;
  readonly requests: RecordedRequest[] = [];
  /** What each tool call since the prompt gave, trimmed, as of the newest request. */
  outputs: string[] = [];
  readonly #steps: readonly Step[];
  #next = Promise.withResolvers<RecordedRequest>();

  constructor(steps: readonly Step[]) {
    this.#steps = steps;
  }

  /** The first request to arrive after this call. */
  nextRequest(): Promise<RecordedRequest> {
    return this.#next.promise;
  }

  answer(request: RecordedRequest, signal: AbortSignal): Promise<ScriptedReply> {
    const progress = progressSince(request.body, findPrompt(request.body, this.prompt));
    this.requests.push(request);
    this.outputs = progress.results.map((result) => result.output);
    this.#next.resolve(request);
    this.#next = Promise.withResolvers();
    return play(this.#steps, progress, signal);
  }
}

export type ScriptedModel = {
  /** The base URL, ending in /v1. */
  url: string;
  /** Every well-formed request with the right key, whether or not a script claimed it. */
  requests: RecordedRequest[];
  script(steps: readonly Step[]): Script;
  /** What Codex's automatic reviewer will be told, in order. */
  reviews: Review[];
  close(): Promise<void>;
};

type Review = { outcome: "allow" | "deny"; rationale: string };

type Playbook = { apiKey?: string; scripts: readonly Script[]; requests: RecordedRequest[]; reviews?: Review[] };

const FROM_THE_START: Progress = { codeMode: false, results: [], nextStep: 0 };

/** Serves `POST /v1/responses`. A request that belongs to no script, such as a connection test, gets a short message. */
export function scriptedHandler(playbook: Playbook): http.RequestListener {
  return async (request, response) => {
    const left = new AbortController();
    response.on("close", () => left.abort());
    try {
      const reply = await replyTo(request, playbook, left.signal);
      await pipeline(reply.body, response.writeHead(reply.statusCode, reply.headers));
    } catch {
      response.destroy();
    }
  };
}

async function replyTo(request: http.IncomingMessage, playbook: Playbook, signal: AbortSignal): Promise<ScriptedReply> {
  const at = performance.now();
  const parsed = ModelRequest.safeParse(await json(request).catch(() => undefined));
  const isSearch = request.url === "/v1/alpha/search";
  if (request.method !== "POST" || (request.url !== "/v1/responses" && !isSearch)) {
    return errorReply(new HttpFailure(404, `Invalid URL (${request.method} ${request.url})`));
  }
  const key = request.headers.authorization?.replace(/^Bearer /, "") ?? "";
  if (playbook.apiKey !== undefined && key !== playbook.apiKey) {
    return errorReply(new HttpFailure(401, `Incorrect API key provided: ${key}.`, "invalid_api_key"));
  }
  if (isSearch) {
    const body = Readable.from(JSON.stringify({ output: "Nothing was found." }));
    return { statusCode: 200, headers: { "content-type": "application/json" }, body };
  }
  if (!parsed.success) return errorReply(new HttpFailure(400, "The body is not a Responses request."));

  const recorded = { at, headers: request.headers, body: parsed.data };
  playbook.requests.push(recorded);
  const review = JSON.stringify(recorded.body.text ?? "").includes("user_authorization") && playbook.reviews?.shift();
  if (review) return play([say(JSON.stringify(review))], FROM_THE_START, signal);
  const script = offersTools(recorded.body) ? newestScript(recorded.body, playbook.scripts) : undefined;
  if (script) return script.answer(recorded, signal);
  return play([say("This is a scripted model.")], FROM_THE_START, signal);
}

/** A follow-up's request holds the earlier prompts too, and its message may quote one of them. */
function newestScript(request: ModelRequest, scripts: readonly Script[]): Script | undefined {
  const positions = scripts.map((script) => findPrompt(request, script.prompt));
  return scripts[positions.lastIndexOf(Math.max(0, ...positions))];
}

/** Starts a Responses server on loopback, or on `host`. With `apiKey`, it refuses every other key. */
export async function startScriptedModel({
  apiKey,
  host = "127.0.0.1",
}: {
  apiKey?: string;
  host?: string;
} = {}): Promise<ScriptedModel> {
  const scripts: Script[] = [];
  const requests: RecordedRequest[] = [];
  const reviews: Review[] = [];
  const server = http.createServer(
    { keepAliveTimeout: 60_000 },
    scriptedHandler({ apiKey, scripts, requests, reviews }),
  );
  await once(server.listen(0, host), "listening");
  const address = server.address();
  if (typeof address !== "object" || !address) throw new Error("The scripted model has no port.");
  return {
    url: `http://${host}:${address.port}/v1`,
    requests,
    reviews,
    script(steps) {
      const script = new Script(steps);
      scripts.push(script);
      return script;
    },
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
