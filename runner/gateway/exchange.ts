import { z } from "zod";
import type { Provider } from "../../protocol/models.ts";
import type { Network } from "../egress/network.ts";
import { readAtMost } from "../streams.ts";
import { parseJson } from "./bounded-json.ts";
import {
  connectionFailure,
  ModelFailure,
  type Rejection,
  replyFailure,
  type Source,
  silenceFailure,
} from "./failures.ts";
import { type Content, sendTo, sourceOf } from "./provider.ts";

// The provider's APIs that answer in one piece of JSON.

const LONGEST_ANSWER_BYTES = 4 * 2 ** 20;
const LISTING_MS = 5000;

const Listing = z.object({ data: z.array(z.object({ id: z.string() })).min(1) });

export type Exchange = {
  provider: Provider;
  api?: Source["api"];
  endpoint: string;
  content?: Content;
  patienceMs: number;
  answerBytes?: number;
  isOnce?: boolean;
  signal?: AbortSignal;
};

export const sourceFor = ({ provider, api }: Pick<Exchange, "provider" | "api">): Source => ({
  ...sourceOf(provider),
  api,
});

/** Gives the reply, whatever its status. */
export async function exchange(network: Network, asking: Exchange): Promise<Rejection> {
  const { provider, endpoint, content, isOnce, patienceMs, answerBytes = LONGEST_ANSWER_BYTES } = asking;
  const source = sourceFor(asking);
  const timeout = AbortSignal.timeout(patienceMs);
  const signal = AbortSignal.any([timeout, asking.signal ?? timeout]);
  try {
    const call = { content, isOnce, headers: { accept: "application/json" }, signal };
    const { statusCode: status = 502, headers, body } = await sendTo(network, provider, endpoint, call);
    const answer = await readAtMost(body, answerBytes);
    if (!answer)
      throw new ModelFailure("too_large", `The answer of ${source.host} is too large.`, "Ask for less.", "never");
    return { status, text: String(answer), location: headers.location, retryAfter: headers["retry-after"] };
  } catch (error) {
    throw timeout.aborted ? silenceFailure(source, patienceMs) : connectionFailure(source, error);
  }
}

export async function askProvider(network: Network, asking: Exchange): Promise<unknown> {
  return answerIn(await exchange(network, asking), asking);
}

/** Gives the answer's JSON, or throws a ModelFailure. */
export function answerIn(reply: Rejection, asking: Exchange): unknown {
  const answer = reply.status === 200 ? parseJson(reply.text) : undefined;
  if (answer === undefined) throw replyFailure(sourceFor(asking), reply);
  return answer;
}

/** Null unless it says. */
export async function listProviderModels(network: Network, provider: Provider): Promise<string[] | null> {
  const answer = await askProvider(network, { provider, endpoint: "models", patienceMs: LISTING_MS }).catch(() => {});
  return Listing.safeParse(answer).data?.data.map(({ id }) => id.slice(0, 200)) ?? null;
}
