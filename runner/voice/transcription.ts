import { z } from "zod";
import { NO_USAGE } from "../../protocol/costs.ts";
import type { Question } from "../../protocol/fleet.ts";
import { limits } from "../../protocol/limits.ts";
import { AUDIO_EXTENSIONS, mediaTypeOf } from "../../protocol/media.ts";
import type { Transcription } from "../../protocol/voice.ts";
import { ReportedUsage } from "../gateway/events.ts";
import { askProvider, sourceFor } from "../gateway/exchange.ts";
import { emptyFailure } from "../gateway/failures.ts";
import type { Site } from "../site.ts";

/** Whisper reports seconds, and usage is kept in tokens. */
const TOKENS_A_SECOND = 10;

const Duration = z
  .object({ seconds: z.number().min(0).max(1e6) })
  .transform(({ seconds }) => ({ ...NO_USAGE, inputTokens: Math.ceil(seconds * TOKENS_A_SECOND) }));

const Answer = z.object({
  text: z.string().max(limits.promptCharacters),
  usage: z.union([Duration, ReportedUsage]).catch(NO_USAGE),
});

export async function transcribe(
  { edge, network }: Site,
  { provider, model, team, recording }: Question & { ask: "transcribe" },
): Promise<z.infer<typeof Transcription>> {
  const sound = new Uint8Array(await edge.bundle(team, recording));
  const type = mediaTypeOf(sound) ?? "audio/wav";
  const form = new FormData();
  form.set("model", model);
  form.set("file", new File([sound], `recording.${AUDIO_EXTENSIONS[type]}`, { type }));
  const encoded = new Response(form);
  const content = { type: encoded.headers.get("content-type") ?? "", bytes: await encoded.bytes() };
  const asking = { provider, api: "Audio", endpoint: "audio/transcriptions", content } as const;
  const answer = await askProvider(network, { ...asking, patienceMs: limits.providerAnswerMs });
  const { data } = Answer.safeParse(answer);
  if (!data) throw emptyFailure(sourceFor(asking), "text", answer);
  return data;
}
