import { hash } from "node:crypto";
import { setMaxListeners } from "node:events";
import { addUsage, type ModelUsage, NO_USAGE } from "../../protocol/costs.ts";
import { type Problem, problemOf, SlipwayError } from "../../protocol/errors.ts";
import type { Funding } from "../../protocol/link.ts";
import { Meter } from "../../protocol/meter.ts";
import type { Usage } from "../../protocol/tasks.ts";
import type { Payer, Use } from "../../protocol/usage.ts";
import type { ModelFailure, Retry } from "./failures.ts";

/** `wishes` are as the sandbox gave them. */
export type ImageOrder = { prompt: string; wishes: Record<string, string> };

export type TurnOptions = {
  funding: Funding;
  /** The provider's web search is let through. */
  maySearch?: boolean;
  /** Asks the edge for a token in place of the one with this digest. */
  renew(rejected: string): Promise<Funding>;
  onUse(use: Use): void;
  /** The checkpoint. No byte of a reply enters the sandbox before it. */
  ready: Promise<unknown>;
  onNotice(text: string): void;
  /** A request has been taken and is about to leave, unless this throws. */
  onRequest?(model: string): void;
  /** Changes the text of each request to the model. */
  rewrite?(text: string): string;
  /** Without it, the turn can make no images. */
  draw?(order: ImageOrder, turn: GatewayTurn): Promise<Uint8Array>;
  /** Only a turn that has this can hold a call. */
  onCallFailed?(problem: Problem): void;
};

/** Codex's fifth retry comes about 6 s after its first request, and its fourth about 3 s. */
const LONGEST_OUTAGE_MS = 5000;

/** What the gateway knows of one turn: its model, its usage and its latest failure. */
export class GatewayTurn {
  /** Each request goes by what this is as it leaves. */
  funding: Funding;
  usage: Usage | null = null;
  problem: Problem | null = null;
  retryAt: number | undefined;
  readonly options: TurnOptions;
  readonly #meter: Meter;
  readonly #ended = new AbortController();
  readonly #checkpointed: Promise<boolean>;
  #failingSince: number | undefined;
  #lastNotice: string | undefined;

  constructor(options: TurnOptions) {
    this.options = options;
    this.funding = options.funding;
    this.#meter = new Meter(options.onUse, options.onNotice);
    setMaxListeners(0, this.#ended.signal);
    const checkpointed = Promise.withResolvers<boolean>();
    options.ready.then(
      () => checkpointed.resolve(true),
      () => checkpointed.resolve(false),
    );
    this.signal.addEventListener("abort", () => checkpointed.resolve(false));
    this.#checkpointed = checkpointed.promise;
  }

  get maySearch(): boolean {
    return this.options.maySearch ?? false;
  }

  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  /** Throws if the turn has no budget for a request. */
  requested(model: string): void {
    this.options.onRequest?.(model);
    try {
      this.admit(model);
    } catch (error) {
      this.problem = problemOf(error);
      throw error;
    }
  }

  /** The same for a request that the turn can go on without. */
  admit(model: string, { allowance }: Funding = this.funding): void {
    this.#meter.admit(allowance, model);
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
    this.options.onNotice(text);
  }

  /** The turn's own figure has only what the provider has said of Codex's requests. The rest is `isAside`. */
  meter(payer: Payer | undefined, usage: ModelUsage, isAside: boolean): void {
    if (!isAside) this.usage = addUsage(this.usage ?? NO_USAGE, usage);
    if (payer) this.#meter.count(payer, usage);
    if (!this.signal.aborted) this.#meter.warn(this.funding.allowance);
  }

  async renew(rejected: string): Promise<void> {
    this.funding = await this.options.renew(hash("sha256", rejected));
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
