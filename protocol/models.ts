import { z } from "zod";
import { ProblemSchema, Time } from "./values.ts";

const BaseUrl = z
  .string()
  .trim()
  .max(2000)
  .pipe(
    z.url({
      protocol: /^https?$/,
      error: "must be an http or https URL, such as https://api.openai.com/v1",
      abort: true,
    }),
  )
  .refine((url) => !new URL(url).username && !new URL(url).password, "must not contain credentials")
  .transform((url) => url.replace(/\/+$/, ""));

export const ModelConnectionInput = z.strictObject({
  baseUrl: BaseUrl.prefault("https://api.openai.com/v1"),
  apiKey: z
    .string()
    .trim()
    .min(1, "is empty")
    .max(8000)
    .regex(/^[\x21-\x7e]*$/, "contains a space or a character that no API key has"),
  model: z.string().trim().min(1).max(200).nullable().default(null).describe("Null takes Codex's default."),
});
export type ModelConnectionInput = z.infer<typeof ModelConnectionInput>;

/** A connection as people see it: the key is write-only. */
export const ModelConnection = z.object({
  baseUrl: z.string(),
  model: z.string().nullable(),
  keyEnding: z.string().describe("The last four characters of a long key; empty for a short one."),
  updatedAt: Time,
});
export type ModelConnection = z.infer<typeof ModelConnection>;

/** A provider as a runner's gateway gets it. */
export const Provider = z.object({
  kind: z.literal("provider"),
  baseUrl: z.string(),
  apiKey: z.string(),
  model: z.string().nullable(),
  /** The operator gave this address, so it may be private. */
  trusted: z.boolean(),
});
export type Provider = z.infer<typeof Provider>;

export const ModelAccess = z.discriminatedUnion("kind", [Provider, z.object({ kind: z.literal("scripted") })]);
export type ModelAccess = z.infer<typeof ModelAccess>;

export const ConnectionTest = z.object({
  problem: ProblemSchema.nullable().describe("Null when the connection works."),
});
export type ConnectionTest = z.infer<typeof ConnectionTest>;

/** The connection in the operator's own Codex set-up, without its key. */
export const LocalCodex = z.discriminatedUnion("status", [
  z.object({ status: z.literal("absent") }),
  z.object({ status: z.literal("unusable"), path: z.string(), reason: z.string() }),
  z.object({ status: z.literal("usable"), path: z.string(), baseUrl: z.string(), model: z.string().nullable() }),
]);
export type LocalCodex = z.infer<typeof LocalCodex>;
