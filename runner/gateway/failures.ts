import { z } from "zod";
import { type ErrorCode, SlipwayError } from "../../protocol/errors.ts";
import { type ConnectCause, ConnectFailure } from "../egress/connect-failure.ts";
import { parseJson } from "./bounded-json.ts";
import type { KeyMask } from "./key-mask.ts";

/** Whether to try again: never, with backoff, or after the wait that a rate limit asks for. */
export type Retry = "never" | "soon" | { afterSeconds: number };

export class ModelFailure extends SlipwayError {
  readonly retry: Retry;
  /** The provider's own error code, which Codex acts on. */
  readonly providerCode: string | undefined;
  /** For a limit: when the provider says that it lifts. */
  retryAt: number | undefined;

  constructor(code: ErrorCode, message: string, hint: string, retry: Retry, providerCode?: string) {
    super(code, message, hint);
    this.retry = retry;
    this.providerCode = providerCode;
  }
}

/** The provider that a failure is told of: its host, and the mask for its key. */
export type Source = { host: string; mask: KeyMask; api?: "Images" | "Audio" | "Realtime" };

const LONGEST_QUOTE = 400;
const DEFAULT_WAIT_SECONDS = 2;
const LONGEST_WAIT_SECONDS = 10;
const LONGEST_PAUSE_SECONDS = 7 * 24 * 60 * 60;
const LIMIT_CODES = ["rate_limit_exceeded", "insufficient_quota", "usage_limit_reached"];

const checkBaseUrl = ({ api }: Source): string =>
  `Check the base URL: it usually ends in /v1, and the provider must offer the ${api ?? "Responses"} API.`;
const TRY_LATER = "Check the provider's status, then try again.";

const CONNECT_HINTS: Record<ConnectCause, string> = {
  dns: "Check the spelling of the base URL, and the runner's DNS.",
  refused: "Check the base URL's port, and that the provider is running.",
  timeout: "Check the base URL, and whether the runner needs HTTPS_PROXY to reach it.",
  tls: "Check that the base URL serves HTTPS. For a private authority, start the runner with NODE_EXTRA_CA_CERTS.",
  proxy: "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY where the runner starts.",
  other: "Check the base URL and the provider's status, then try again.",
};

const UsageLimit = z.object({ error: z.object({ resets_in_seconds: z.number().int().positive() }) });

const Said = z.object({ message: z.string(), code: z.string().optional().catch(undefined) });
type Said = z.infer<typeof Said>;
const Sentence = z.string().transform((message): Said => ({ message }));

/** The envelopes that OpenAI and its imitators put an error in, in a body or in a stream. */
const ProviderError = z.union([
  z.object({ error: z.union([Said, Sentence]) }).transform(({ error }) => error),
  z.object({ response: z.object({ error: Said }) }).transform(({ response }) => response.error),
  z.object({ detail: Sentence }).transform(({ detail }) => detail),
  Said,
]);

export function connectionFailure({ host, mask }: Source, error: unknown): ModelFailure {
  if (error instanceof ModelFailure) return error;
  if (error instanceof SlipwayError) {
    return new ModelFailure(error.code, `The model provider is out of bounds: ${error.message}`, error.hint, "never");
  }
  const { kind, message } = ConnectFailure.from(error);
  const sentence = `Cannot reach the model provider at ${host}: ${mask.inOutput(message)}.`;
  return new ModelFailure("model_unreachable", sentence, CONNECT_HINTS[kind], kind === "tls" ? "never" : "soon");
}

export function silenceFailure({ host }: Source, ms: number): ModelFailure {
  const message = `The model provider at ${host} timed out: it sent nothing for ${ms / 1000} s.`;
  return new ModelFailure("model_unreachable", message, TRY_LATER, "never");
}

export function cutFailure({ host }: Source): ModelFailure {
  return new ModelFailure(
    "model_unreachable",
    `The model provider at ${host} broke off its answer.`,
    TRY_LATER,
    "soon",
  );
}

export function foreignAnswerFailure(source: Source, what: string): ModelFailure {
  const expected = source.api ? `an answer of the ${source.api} API` : "a Responses stream";
  const message = `The model provider at ${source.host} answered with ${what}, not with ${expected}.`;
  return new ModelFailure("model_refused", message, checkBaseUrl(source), "never");
}

export type Rejection = { status: number; text: string; location?: string; retryAfter?: string };

/** Explains a reply that is not an event stream. */
export function replyFailure(source: Source, { status, text, location, retryAfter }: Rejection): ModelFailure {
  const isPage = /^\s*</.test(text);
  const known = ProviderError.safeParse(parseJson(text)).data;
  const said = quote(source, known ?? { message: isPage ? "" : text });
  const cause = `HTTP ${status}${isPage ? ", a web page" : ""}`;
  const fail = (code: ErrorCode, what: string, hint: string, retry: Retry = "never"): ModelFailure =>
    new ModelFailure(code, sentence(source, `${what} (${cause})`, said), hint, retry, said.code);

  if (status < 300 && !known) return foreignAnswerFailure(source, isPage ? "a web page" : "something else");
  if (status >= 300 && status < 400) {
    const target = quote(source, { message: location ?? "another address" }).message;
    return fail(
      "model_refused",
      `redirects to ${target}`,
      "Slipway follows no redirect with a key. Use the final address as the base URL.",
    );
  }
  if (status >= 500 || status === 408) return fail("model_unreachable", "failed", TRY_LATER, "soon");
  if (status === 402 || said.code === "insufficient_quota") {
    return fail("rate_limited", "has no credit left for this key", "Check the account's plan and billing.");
  }
  if (status === 429) {
    const reset = UsageLimit.safeParse(parseJson(text)).data?.error.resets_in_seconds;
    const seconds = secondsUntil(retryAfter) ?? reset;
    const afterSeconds = seconds ?? DEFAULT_WAIT_SECONDS;
    // Codex sits out a short wait. After a longer one, the edge wakes the task.
    const retry = reset || afterSeconds > LONGEST_WAIT_SECONDS ? "never" : { afterSeconds };
    const failure = fail(
      "rate_limited",
      "is limiting the rate of requests",
      "Wait a while, or raise the account's limits.",
      retry,
    );
    failure.retryAt = seconds && Date.now() + Math.min(seconds, LONGEST_PAUSE_SECONDS) * 1000;
    return failure;
  }
  if (isPage) return fail("model_refused", "refused the request", checkBaseUrl(source));
  if (status === 401 || said.code === "invalid_api_key") {
    return fail(
      "model_key_rejected",
      "rejected the API key",
      "Connect the model again with a key that this provider accepts.",
    );
  }
  if (said.code === "model_not_found") {
    return fail(
      "model_refused",
      "does not offer the model",
      source.api
        ? "Choose one that this key may use."
        : "Give the model connection a model name that this key may use.",
    );
  }
  if (status === 404 || status === 405)
    return fail("model_refused", "refused the request", `Check the model name. ${checkBaseUrl(source)}`);
  return fail("model_refused", "refused the request", "Check the model name, and what the key is permitted to do.");
}

/** Explains an `error` or `response.failed` event. Codex reads the event too, and decides whether to retry. */
export function streamedFailure(source: Source, event: unknown): ModelFailure {
  const said = quote(source, ProviderError.safeParse(event).data ?? { message: "" });
  const refusal = LIMIT_CODES.includes(said.code ?? "") ? "rate_limited" : "model_refused";
  const code = said.code === "invalid_api_key" ? "model_key_rejected" : refusal;
  const hint = "Act on the provider's message, then try again.";
  return new ModelFailure(code, sentence(source, "could not finish its answer", said), hint, "never", said.code);
}

/** Explains an answer that is in order but lacks what was asked for, in the provider's words if it has any. */
export function emptyFailure(source: Source, what: string, answer: unknown): ModelFailure {
  const said = quote(source, ProviderError.safeParse(answer).data ?? { message: "" });
  const message = sentence(source, `sent no ${what}${said.message ? "" : ", and gave no reason"}`, said);
  return new ModelFailure("model_refused", message, "Try again, or ask differently.", "never");
}

function sentence({ host }: Source, what: string, { message }: Said): string {
  return `The model provider at ${host} ${what}${message ? `: ${message}` : "."}`;
}

/** Masks before it cuts, so that no part of a key survives at the edge. */
function quote({ mask }: Source, { message, code }: Said): Said {
  const line = mask
    .inMessage(message)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return {
    message: line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}…` : line,
    code: code && mask.inOutput(code).slice(0, 100),
  };
}

function secondsUntil(retryAfter = ""): number | undefined {
  const seconds = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(1, Math.ceil(seconds));
}
