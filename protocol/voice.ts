import { z } from "zod";
import { Usage } from "./tasks.ts";

/** A call's sound goes both ways as 16-bit little-endian PCM in one channel, at this rate. */
export const CALL_SAMPLE_RATE = 24_000;

const Lack = z
  .enum(["noConnection", "scripted", "chatgpt", "unlisted"])
  .nullable()
  .describe(
    "Why the connection cannot do it: there is none, the task's model is scripted, it is a ChatGPT sign-in, or its provider lists no model for it. Null if it can.",
  );
export type VoiceLack = z.infer<typeof Lack>;

export const VoiceAbilities = z.object({ dictation: Lack, call: Lack });
export type VoiceAbilities = z.infer<typeof VoiceAbilities>;

/** Decides whose connection pays. */
export const VoiceSubject = z.object({
  task: z.string().max(100).optional().describe("The task that it is for."),
  environment: z.string().max(100).optional().describe("For a task that has yet to start: its environment."),
  shared: z.stringbool().default(false).describe("For a task that has yet to start: whether it will be shared."),
});
export type VoiceSubject = z.infer<typeof VoiceSubject>;

/** A runner's answers. A provider need not list its models. */
export const ProviderModels = z.object({ models: z.array(z.string()).nullable() });
export const Transcription = z.object({ text: z.string(), usage: Usage });

export type CallRequest = { ask: "joinCall"; turn: number };

/** From the runner. `live` begins each channel, once the model listens. At `interrupted`, unplayed sound is stale. */
export type CallEvent = { type: "live" } | { type: "interrupted" };

export const CallCommand = z.object({ type: z.literal("hangUp") });
export type CallCommand = z.infer<typeof CallCommand>;

/** One utterance of a call, as an item of the conversation. The entry's text is what was said. */
export type SpeechItem = { type: "speech"; id: string; role: "user" | "assistant"; isResult: true };
