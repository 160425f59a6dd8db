import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { WebSocketServer } from "ws";
import { findPrompt, ModelRequest, progressSince } from "../../runner/scripted/conversation.ts";
import { play } from "../../runner/scripted/player.ts";
import { run, type Step, say } from "../../runner/scripted/steps.ts";
import { type Install, MODEL_KEY } from "./install.ts";
import { listenOnLoopback } from "./ports.ts";
import { RealtimeCall } from "./realtime.ts";

export const PICTURE = fs.readFileSync(new URL("../../web/public/icons/512.png", import.meta.url));
export const IMAGE_USAGE = { input_tokens: 20, output_tokens: 1056 };
export const IMAGES_KEY = `sk-images-${crypto.randomUUID()}`;

const CONSOLIDATE = "Consolidate the supplied rollout summaries";
const WRITE_SUMMARY = `{
  printf 'v1\\n\\n## User Profile\\n\\n## User preferences\\n\\n'
  cat rollout_summaries/*.md extensions/ad_hoc/notes/*.md 2>/dev/null | grep '^- '
  printf '\\n## General Tips\\n\\n## What%ss in Memory\\n' "'"
} >memory_summary.md`;

export type Answer = { status?: number; body: object };

/** The step in which Codex follows the image skill. */
export const draw = (prompt: string, flags = ""): Step =>
  run(`bash /slipway/scripts/generate-image.sh /tmp/picture.png ${flags} <<'PROMPT'\n${prompt}\nPROMPT`);

/**
 * A provider with all that voice, images and memory use. Other requests go on to the install's scripted model. Of a task it
 * remembers each sentence that starts with "I prefer".
 */
export class ScriptedProvider {
  url = "";
  /** Null has it list none. */
  models: string[] | null = ["gpt-image-1", "gpt-realtime-1.5", "whisper-1", "gpt-4o-mini-transcribe"];
  /** Each is given once, in place of the usual answer. */
  readonly imageAnswers: (Answer | Promise<Answer>)[] = [];
  readonly transcriptions: Answer[] = [];
  readonly memoryAnswers: (Answer | Promise<Answer | undefined>)[] = [];
  /** Those that had a prompt. */
  readonly imageRequests: { key: string; body: Record<string, unknown> }[] = [];
  readonly recordings: { model: string; file: File }[] = [];
  readonly memoryRequests: ModelRequest[] = [];
  /** The status with which it refuses calls, if it does. */
  callRefusal: number | undefined;
  readonly #events = new EventEmitter();
  readonly #sockets = new WebSocketServer({ noServer: true });
  readonly #server = http.createServer((request, response) =>
    this.#serve(request, response).catch(() => response.destroy()),
  );
  #modelUrl = "";

  /** Starts one, and makes it the team's connection. */
  static async connect(install: Install): Promise<ScriptedProvider> {
    const provider = new ScriptedProvider();
    provider.#modelUrl = install.model.url;
    provider.#server.on("upgrade", (request, socket, head) => provider.#upgrade(request, socket, head));
    provider.url = `http://127.0.0.1:${await listenOnLoopback(provider.#server)}/v1`;
    const body = { kind: "responses", baseUrl: provider.url, apiKey: MODEL_KEY } as const;
    await install.client.call("PUT /teams/:team/connections", { team: install.team, body });
    return provider;
  }

  /** The first call to begin after this. */
  async nextCall(): Promise<RealtimeCall> {
    return (await once(this.#events, "call"))[0];
  }

  close(): void {
    for (const socket of this.#sockets.clients) socket.terminate();
    this.#server.close().closeAllConnections();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #upgrade(request: http.IncomingMessage, socket, head: Buffer): void {
    const isKnown = request.url.startsWith("/v1/realtime?") && request.headers.authorization === `Bearer ${MODEL_KEY}`;
    const refusal = isKnown ? this.callRefusal : 401;
    if (refusal) socket.end(`HTTP/1.1 ${refusal} No\r\ncontent-length: 0\r\n\r\n`);
    else
      this.#sockets.handleUpgrade(request, socket, head, (opened) =>
        this.#events.emit("call", new RealtimeCall(opened)),
      );
  }

  async #serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const bytes = await buffer(request);
    const answer = await this.#answer(request, bytes, response);
    if (answer)
      response.writeHead(answer.status ?? 200, { "content-type": "application/json" }).end(JSON.stringify(answer.body));
  }

  async #answer(
    { url, headers }: http.IncomingMessage,
    bytes: Buffer,
    response: http.ServerResponse,
  ): Promise<Answer | undefined> {
    const key = headers.authorization?.replace("Bearer ", "");
    if (key !== MODEL_KEY && key !== IMAGES_KEY) return refusal(401, `Incorrect API key provided: ${key}.`);
    if (url === "/v1/models" && this.models) return { body: { data: this.models.map((id) => ({ id })) } };
    if (url === "/v1/images/generations") return this.#draw(key, JSON.parse(String(bytes)));
    if (url === "/v1/audio/transcriptions") {
      const form = await new Response(bytes, { headers: { "content-type": headers["content-type"] } }).formData();
      this.recordings.push({ model: form.get("model"), file: form.get("file") });
      const usage = { type: "tokens", input_tokens: 14, output_tokens: 5 };
      return this.transcriptions.shift() ?? { body: { text: "Add a leap day.", usage } };
    }
    if (url !== "/v1/responses") return refusal(404, `Invalid URL (${url})`);
    if (bytes.includes("memory_consolidation"))
      return this.#remember(ModelRequest.parse(JSON.parse(String(bytes))), response);
    const passed = http.request(`${this.#modelUrl}/responses`, { method: "POST", headers }).end(bytes);
    const [reply] = await once(passed, "response");
    await pipeline(reply, response.writeHead(reply.statusCode, reply.headers));
  }

  #draw(key: string, body: Record<string, unknown>): Answer | Promise<Answer> {
    if (!body.prompt) return refusal(400, "Missing required parameter: 'prompt'.");
    this.imageRequests.push({ key, body });
    return (
      this.imageAnswers.shift() ?? { body: { data: [{ b64_json: PICTURE.toString("base64") }], usage: IMAGE_USAGE } }
    );
  }

  async #remember(request: ModelRequest, response: http.ServerResponse): Promise<Answer | undefined> {
    this.memoryRequests.push(request);
    const instead = await this.memoryAnswers.shift();
    if (instead) return instead;
    const position = findPrompt(request, CONSOLIDATE);
    const facts = new Set(JSON.stringify(request.input).match(/I prefer [\w ]+\./g));
    const note = { rollout_summary: [...facts].map((fact) => `- ${fact}`).join("\n"), rollout_slug: "preferences" };
    const steps = position < 0 ? [say(JSON.stringify(note))] : [run(WRITE_SUMMARY), say("Consolidated.")];
    const reply = await play(steps, progressSince(request, position), new AbortController().signal);
    await pipeline(reply.body, response.writeHead(reply.statusCode, reply.headers));
  }
}

export const refusal = (status: number, message: string): Answer => ({ status, body: { error: { message } } });
