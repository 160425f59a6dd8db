import { streamSilenceMs } from "./provider.ts";

/** The `[model_providers.slipway]` table that points a sandbox's Codex at its gateway. It holds no key. */
export function gatewayProvider(port: number): Record<string, unknown> {
  return {
    name: "Slipway",
    base_url: `http://127.0.0.1:${port}/v1`,
    wire_api: "responses",
    // Codex begins no call without a token. The gateway ignores it.
    experimental_bearer_token: "none",
    // Codex waits 0.2 s and doubles that each time, so five retries span about 6 s. The gateway then ends an outage.
    request_max_retries: 5,
    stream_max_retries: 5,
    // The gateway gives up first, because it can say why.
    stream_idle_timeout_ms: streamSilenceMs + 30_000,
  };
}
