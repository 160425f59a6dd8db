import type http from "node:http";
import type { Readable } from "node:stream";
import manifest from "../../package.json" with { type: "json" };
import type { ModelAccess, Provider } from "../../protocol/models.ts";
import { codeOf } from "../egress/connect-failure.ts";
import { type Network, upstreamRefusal } from "../egress/network.ts";
import { replyTo } from "../egress/reply.ts";
import { answerSample } from "../scripted/sample.ts";
import { connectionFailure, foreignAnswerFailure, replyFailure, type Source } from "./failures.ts";
import { KeyMask } from "./key-mask.ts";

/** A model may think in silence once it has begun. Codex's own default is the same. */
export const streamSilenceMs = 5 * 60_000;

const LONGEST_ERROR_BODY = 64 * 1024;

export const CREDENTIALS: Record<Provider["api"], (provider: Provider) => http.OutgoingHttpHeaders> = {
  responses: ({ apiKey }) => ({ authorization: `Bearer ${apiKey}` }),
  azure: ({ apiKey }) => ({ "api-key": apiKey }),
  chatgpt: ({ apiKey, accountId = "" }) => ({
    authorization: `Bearer ${apiKey}`,
    "chatgpt-account-id": accountId,
    version: manifest.dependencies["@openai/codex"],
  }),
};

export type ModelCall = { body: Record<string, unknown>; headers: http.OutgoingHttpHeaders; signal: AbortSignal };

export type ModelReply = { statusCode?: number; headers: http.IncomingHttpHeaders; body: Readable };

export function sourceOf(access: ModelAccess): Source {
  if (access.kind === "scripted") return { host: "Slipway (scripted)", mask: new KeyMask("") };
  return { host: URL.parse(access.baseUrl)?.host ?? "its base URL", mask: new KeyMask(access.apiKey) };
}

/** Sends one Responses request with the real key. Gives a reply that is an event stream, or throws a ModelFailure. */
export async function callModel(
  network: Network,
  access: ModelAccess,
  source: Source,
  call: ModelCall,
): Promise<ModelReply> {
  try {
    const reply: ModelReply = await send(network, access, "responses", call);
    // The reply may break while it is held for the checkpoint; its reader finds the error later.
    reply.body.on("error", () => {});
    const { statusCode: status = 502, headers } = reply;
    if (status === 407) throw upstreamRefusal(status);
    if (status === 200 && (headers["content-encoding"] ?? "identity") !== "identity") {
      throw foreignAnswerFailure(source, "compressed data that was not asked for");
    }
    if (status === 200 && !/json|html/i.test(headers["content-type"] ?? "")) return reply;
    const text = await readBeginning(reply.body);
    throw replyFailure(source, { status, text, location: headers.location, retryAfter: headers["retry-after"] });
  } catch (error) {
    throw connectionFailure(source, call.signal.aborted ? call.signal.reason : error);
  }
}

export async function send(
  network: Network,
  access: ModelAccess,
  endpoint: string,
  { body, headers, signal }: ModelCall,
): Promise<ModelReply> {
  if (access.kind === "scripted") return answerSample(body, signal);
  const accepting = { accept: "text/event-stream", ...headers };
  return sendTo(network, access, endpoint, { content: jsonContent(body), headers: accepting, signal });
}

export type Content = { type: string; bytes: Uint8Array };

export const jsonContent = (value: object): Content => ({
  type: "application/json",
  bytes: Buffer.from(JSON.stringify(value)),
});

export function endpointOf({ baseUrl }: Provider, endpoint: string): URL {
  const url = new URL(baseUrl);
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/${endpoint}`;
  return url;
}

/** Without content it is a GET. What `isOnce` gets a new connection, and so is never sent again. */
export async function sendTo(
  network: Network,
  provider: Provider,
  endpoint: string,
  { content, headers: given, signal, isOnce }: Omit<ModelCall, "body"> & { content?: Content; isOnce?: boolean },
): Promise<ModelReply> {
  const headers = {
    ...given,
    ...CREDENTIALS[provider.api](provider),
    "accept-encoding": "identity",
    ...(isOnce && { connection: "close" }),
    ...(content && { "content-type": content.type, "content-length": content.bytes.length }),
  };
  const { trusted } = provider;
  const url = endpointOf(provider, endpoint);
  const pool = isOnce ? network.clientPool(url.protocol === "https:", () => (trusted ? "any" : "opened")) : undefined;
  const outbound = { method: content ? "POST" : "GET", headers, signal, trusted, pool };
  while (true) {
    const request = network.request(url, outbound).end(content?.bytes);
    try {
      const reply = await replyTo(request, signal);
      return { statusCode: reply.statusCode, headers: reply.headers, body: reply };
    } catch (error) {
      // A kept-alive connection that the provider was just closing says nothing about the provider.
      if (!request.reusedSocket || !["ECONNRESET", "EPIPE"].includes(codeOf(error))) throw error;
    }
  }
}

async function readBeginning(body: Readable): Promise<string> {
  let text = "";
  for await (const chunk of body.setEncoding("utf8")) {
    text += chunk;
    if (text.length > LONGEST_ERROR_BODY) break;
  }
  return text;
}
