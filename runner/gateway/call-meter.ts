import { z } from "zod";
import { type ModelUsage, NO_USAGE } from "../../protocol/costs.ts";
import { Count } from "../../protocol/values.ts";
import { CALL_SAMPLE_RATE } from "../../protocol/voice.ts";

/** The model makes a token of 50 ms of speech, which comes as Base64 of two bytes a sample. */
const CHARACTERS_PER_TOKEN = (CALL_SAMPLE_RATE * 0.05 * 2 * 4) / 3;

const Tokens = Count.catch(0);

const Reported = z
  .object({
    input_tokens: Tokens,
    input_token_details: z.object({ cached_tokens: Tokens }).catch({ cached_tokens: 0 }),
    output_tokens: Tokens,
  })
  .optional()
  .catch(undefined);

const Event = z.object({
  type: z.string(),
  delta: z.string().catch(""),
  usage: Reported,
  response: z.object({ usage: Reported }).optional().catch(undefined),
});

const Transcribing = z.object({
  session: z.object({ audio: z.object({ input: z.object({ transcription: z.object({ model: z.string() }) }) }) }),
});

/** Works out what a call uses from its events. What the caller says is transcribed by a second model. */
export class CallMeter {
  readonly #model: string;
  readonly #count: (usage: ModelUsage) => void;
  #transcriber: string;
  #newestInput = 0;
  /** While the model answers: how much sound it has sent. */
  #unreported: number | undefined;

  constructor(model: string, count: (usage: ModelUsage) => void) {
    this.#model = model;
    this.#transcriber = model;
    this.#count = count;
  }

  /** Those that the call has to have a budget for. */
  get models(): string[] {
    return [this.#model, this.#transcriber];
  }

  sent(event: unknown): void {
    this.#transcriber =
      Transcribing.safeParse(event).data?.session.audio.input.transcription.model ?? this.#transcriber;
  }

  received(event: unknown): void {
    const { type, delta = "", usage, response } = Event.safeParse(event).data ?? {};
    if (type === "response.created") this.#unreported ??= 0;
    if (type === "response.output_audio.delta") this.#unreported = (this.#unreported ?? 0) + delta.length;
    if (type === "conversation.item.input_audio_transcription.completed") this.#report(this.#transcriber, usage);
    if (type !== "response.done") return;
    if (response?.usage) {
      this.#newestInput = response.usage.input_tokens;
      this.#unreported = undefined;
    }
    this.#report(this.#model, response?.usage);
    this.settle();
  }

  /** Estimates an answer that the provider has not accounted for. Otherwise hanging up would cost nothing. */
  settle(): void {
    if (this.#unreported === undefined) return;
    const outputTokens = Math.ceil(this.#unreported / CHARACTERS_PER_TOKEN);
    this.#unreported = undefined;
    this.#count({ ...NO_USAGE, model: this.#model, inputTokens: this.#newestInput, outputTokens });
  }

  #report(model: string, usage: z.infer<typeof Reported>): void {
    if (!usage) return;
    const { input_tokens: inputTokens, input_token_details: details, output_tokens: outputTokens } = usage;
    this.#count({ ...NO_USAGE, model, inputTokens, cachedInputTokens: details.cached_tokens, outputTokens });
  }
}
