import { problemOf } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { ConnectionTest, Provider } from "../../protocol/models.ts";
import type { Network } from "../egress/network.ts";
import { endsResponse, readEvents } from "./events.ts";
import { ModelFailure, silenceFailure } from "./failures.ts";
import { callModel, sourceOf } from "./provider.ts";

/** What the pinned Codex asks for when a connection names no model. */
export const codexDefaultModel = "gpt-6.3-astra";

/** The least that OpenAI accepts. */
const OUTPUT_TOKENS = 16;

/** Asks the model for one word, as a turn would: a list of models proves neither the key's credit nor the API. */
export async function testConnection(network: Network, provider: Provider): Promise<ConnectionTest> {
  const source = sourceOf(provider);
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(silenceFailure(source, limits.remoteAnswerMs)), limits.remoteAnswerMs);
  let began = false;

  async function ask(cap: { max_output_tokens?: number }): Promise<void> {
    const input = [{ type: "message", role: "user", content: [{ type: "input_text", text: "Reply with OK." }] }];
    const body = { model: provider.model ?? codexDefaultModel, input, stream: true, store: false, ...cap };
    const reply = await callModel(network, provider, source, {
      body,
      headers: { "user-agent": "slipway" },
      signal: stop.signal,
    });
    for await (const events of readEvents(reply.body, source)) {
      began = true;
      const failure = events.find((event) => event.failure)?.failure;
      if (failure) throw failure;
      // A missing credit can be reported after the response was created, but not after its first output.
      if (events.some((event) => endsResponse(event) || event.type.startsWith("response.output"))) return;
    }
  }

  try {
    await ask({ max_output_tokens: OUTPUT_TOKENS }).catch((error: unknown) => {
      if (error instanceof ModelFailure && /max_(output_|completion_)?tokens/.test(error.message)) return ask({});
      throw error;
    });
    return { problem: null };
  } catch (error) {
    if (!stop.signal.aborted) return { problem: problemOf(error) };
    // A provider that accepted the request and is still thinking has proved the key and the API.
    return { problem: began ? null : problemOf(stop.signal.reason) };
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}
