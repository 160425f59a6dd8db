import type http from "node:http";
import { z } from "zod";
import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Network } from "../egress/network.ts";
import { readBounded } from "../streams.ts";
import { parseJson } from "./bounded-json.ts";
import { connectionFailure } from "./failures.ts";
import { send, sourceOf } from "./provider.ts";
import type { GatewayTurn } from "./turn.ts";

export const SEARCH_PATH = "/v1/alpha/search";

const Search = z.looseObject({ model: z.string() });

/** Newer models search the web by a request of its own, which is answered in one piece. */
export async function relaySearch(
  network: Network,
  turn: GatewayTurn,
  { text, headers }: { text: string; headers: http.OutgoingHttpHeaders },
  response: http.ServerResponse,
): Promise<void> {
  const body = Search.safeParse(parseJson(text)).data;
  const { model } = turn.funding;
  if (!body || model.kind === "scripted")
    throw new SlipwayError("invalid_request", "This is no search that the provider could answer.", "Go on without it.");
  turn.requested(body.model);
  const source = sourceOf(model);
  const signal = AbortSignal.any([turn.signal, AbortSignal.timeout(limits.providerAnswerMs)]);
  try {
    const reply = await send(network, model, "alpha/search", {
      body,
      headers: { ...headers, accept: "application/json" },
      signal,
    });
    const answer = source.mask.inMessage(String(await readBounded(reply.body, limits.replyBytes)));
    response.writeHead(reply.statusCode ?? 502, { "content-type": "application/json" }).end(answer);
  } catch (error) {
    throw connectionFailure(source, error);
  }
}
