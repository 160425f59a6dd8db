import { z } from "zod";
import { ProblemSchema, Time, WebAddress } from "./values.ts";

export const ApiKey = z
  .string()
  .trim()
  .min(1, "is empty")
  .max(8000)
  .regex(/^[\x21-\x7e]*$/, "contains a space or a character that no API key has");

export const ModelName = z.string().trim().min(1, "is empty").max(200);

/** OpenAI, or any address that has its Responses API. */
export const ResponsesConnection = z.strictObject({
  kind: z.literal("responses").default("responses"),
  baseUrl: WebAddress.prefault("https://api.openai.com/v1"),
  apiKey: ApiKey,
  model: ModelName.nullable().default(null).describe("Null takes Codex's default."),
});
export type ResponsesConnection = z.infer<typeof ResponsesConnection>;

/** Azure's portal shows the resource's endpoint in one place, and a deployment's whole address in another. */
const AzureEndpoint = WebAddress.transform((url) => `${new URL(url).origin}/openai/v1`);

export const NewConnection = z.discriminatedUnion("kind", [
  ResponsesConnection,
  z.strictObject({
    kind: z.literal("azure"),
    baseUrl: AzureEndpoint,
    apiKey: ApiKey,
    model: ModelName.describe("The deployment's name."),
  }),
  z.strictObject({
    kind: z.literal("anthropic"),
    baseUrl: WebAddress.prefault("https://api.anthropic.com/v1"),
    apiKey: ApiKey,
    model: ModelName,
  }),
  z.strictObject({ kind: z.literal("chat"), baseUrl: WebAddress, apiKey: ApiKey, model: ModelName }),
]);
export type NewConnection = z.infer<typeof NewConnection>;

export const ConnectionKind = z.enum(["responses", "azure", "chatgpt", "anthropic", "chat"]);
export type ConnectionKind = z.infer<typeof ConnectionKind>;

/** A team and each of its people have one connection for each. Tasks use the one for `codex`. */
export const Slot = z.enum(["codex", "anthropic", "chat"]);
export type Slot = z.infer<typeof Slot>;

export const SLOT_OF: Record<ConnectionKind, Slot> = {
  responses: "codex",
  azure: "codex",
  chatgpt: "codex",
  anthropic: "anthropic",
  chat: "chat",
};

/** A connection as people see it: the key is write-only. */
export const ModelConnection = z.object({
  slot: Slot,
  kind: ConnectionKind,
  personal: z.boolean(),
  inSharedTasks: z.boolean().describe("Whether a personal one also pays for its owner's turns in shared tasks."),
  baseUrl: z.string(),
  model: z.string().nullable(),
  keyEnding: z.string().describe("The last four characters of a long key; empty for a short one."),
  account: z.string().nullable().describe("For ChatGPT: the email address."),
  signedOut: z.boolean().describe("ChatGPT has ended the sign-in."),
  updatedAt: Time,
});
export type ModelConnection = z.infer<typeof ModelConnection>;

export const ChatGptLimits = z.object({
  plan: z.string().nullable(),
  windows: z.array(z.object({ usedPercent: z.number(), seconds: z.number().nullable(), resetsAt: Time.nullable() })),
  withheld: z
    .literal(true)
    .optional()
    .describe("ChatGPT would not tell this deployment, which says nothing of the sign-in."),
});
export type ChatGptLimits = z.infer<typeof ChatGptLimits>;

/** A provider as a runner's gateway gets it. */
export const Provider = z.object({
  kind: z.literal("provider"),
  api: ConnectionKind.extract(["responses", "azure", "chatgpt"]),
  baseUrl: z.string(),
  /** For ChatGPT, the access token. The refresh token never leaves the edge. */
  apiKey: z.string(),
  accountId: z.string().optional(),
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
