import { setMaxListeners } from "node:events";
import { type Problem, problemOf, SlipwayError } from "../../protocol/errors.ts";
import type { ModelAccess } from "../../protocol/models.ts";
import type { Usage } from "../../protocol/tasks.ts";
import type { ModelFailure, Retry, Source } from "./failures.ts";
import { sourceOf } from "./provider.ts";

export type TurnOptions = {
  access: ModelAccess;
  /** The checkpoint. No byte of a reply enters the sandbox before it. */
  ready: Promise<unknown>;
  onNotice(text: string): void;
  /** A request has been taken and is about to leave. */
  onRequest?(): void;
};

/** Codex's fifth retry comes about 6 s after its first request, and its fourth about 3 s. */
const LONGEST_OUTAGE_MS = 5000;

/** What the gateway knows of one turn: its model, its usage and its latest failure. */
export class GatewayTurn {
  readonly access: ModelAccess;
  readonly source: Source;
  usage: Usage | null = null;
  problem: Problem | null = null;
  retryAt: number | undefined;
  readonly #options: TurnOptions;
  readonly #ended = new AbortController();
  readonly #checkpointed: Promise<boolean>;
  #failingSince: number | undefined;
  #lastNotice: string | undefined;

  constructor(options: TurnOptions) {
    this.#options = options;
    this.access = options.access;
    this.source = sourceOf(options.access);
    setMaxListeners(0, this.#ended.signal);
    const checkpointed = Promise.withResolvers<boolean>();
    options.ready.then(
      () => checkpointed.resolve(true),
      () => checkpointed.resolve(false),
    );
    this.signal.addEventListener("abort", () => checkpointed.resolve(false));
    this.#checkpointed = checkpointed.promise;
  }

  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  requested(): void {
    this.#options.onRequest?.();
  }

  end(): void {
    this.#ended.abort();
  }

  async checkpoint(): Promise<void> {
    if (await this.#checkpointed) return;
    throw new SlipwayError(
      "checkpoint_failed",
      "The workspace could not be saved before the turn, so the model's answer was withheld.",
      "Send the prompt again.",
    );
  }

  /** Says a thing once until the model next succeeds. */
  notify(text: string): void {
    if (this.signal.aborted || text === this.#lastNotice) return;
    this.#lastNotice = text;
    this.#options.onNotice(text);
  }

  meter(usage: Usage): void {
    this.usage = {
      inputTokens: usage.inputTokens + (this.usage?.inputTokens ?? 0),
      cachedInputTokens: usage.cachedInputTokens + (this.usage?.cachedInputTokens ?? 0),
      outputTokens: usage.outputTokens + (this.usage?.outputTokens ?? 0),
      reasoningOutputTokens: usage.reasoningOutputTokens + (this.usage?.reasoningOutputTokens ?? 0),
    };
  }

  /** The provider has begun an answer, so any outage is over. */
  reached(): void {
    this.#failingSince = undefined;
  }

  succeeded(): void {
    this.problem = null;
    this.#lastNotice = undefined;
  }

  /** Records a failure, and decides whether Codex should try again. */
  failed(failure: ModelFailure): Retry {
    this.problem = problemOf(failure);
    this.retryAt = failure.retryAt;
    const now = performance.now();
    const since = this.#failingSince ?? now;
    const retry = failure.retry === "soon" && now - since >= LONGEST_OUTAGE_MS ? "never" : failure.retry;
    this.#failingSince = retry === "soon" ? since : undefined;
    if (retry !== "never") this.notify(`${failure.message.replace(/(?<![.!?…])$/, ".")} Trying again.`);
    return retry;
  }
}
