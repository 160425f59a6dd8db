import { z } from "zod";
import { Funding } from "./link.ts";
import { ApiKey, ModelName } from "./models.ts";
import { Count, WebAddress } from "./values.ts";

const Source = z
  .enum(["codex", "chat", "separate"])
  .describe("The connection that pays for the turn, the one in the chat slot, or an Images API of its own.");

export const ImageQuality = z.enum(["auto", "low", "medium", "high"]);

export const ImageSize = z.string().regex(/^(auto|[1-9]\d{1,3}x[1-9]\d{1,3})$/, "must be auto, or like 1024x1024");

const Choices = z.object({
  enabled: z.boolean(),
  source: Source,
  model: ModelName,
  quality: ImageQuality,
  size: ImageSize,
});

export const ImageSettings = Choices.extend({
  version: Count.describe("0 until they are first saved."),
  baseUrl: z.string().describe("Of the separate API."),
  keyEnding: z.string().nullable().describe("Null while the separate API has no key. Empty for a short one."),
  lack: z
    .enum(["noConnection", "chatgpt"])
    .nullable()
    .describe("Why the team's source cannot make images: it is missing, or is a ChatGPT sign-in."),
});
export type ImageSettings = z.infer<typeof ImageSettings>;

/** What is left out stays as it is. */
export const ImageSettingsChange = z
  .strictObject({
    ...Choices.shape,
    baseUrl: WebAddress,
    apiKey: ApiKey.describe("Needed again with a new base URL, so that a saved key never goes to another address."),
    version: Count.describe("If given, the change is refused when the settings have another."),
  })
  .partial();
export type ImageSettingsChange = z.infer<typeof ImageSettingsChange>;

/** What a runner's gateway needs for one image. */
export const ImageAccess = Choices.pick({ model: true, quality: true, size: true }).extend({ funding: Funding });
export type ImageAccess = z.infer<typeof ImageAccess>;

/** An item of the conversation. The entry's text is the prompt. */
export type GeneratedImageItem = {
  type: "generatedImage";
  id: string;
  isResult: true;
  status: "inProgress" | "completed" | "failed";
  /** Once it has completed: what to ask `/images/` for. */
  blob?: string;
  model?: string;
  /** Once it has failed: why, in the provider's words if it gave any. */
  reason?: string;
};
