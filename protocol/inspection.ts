import { z } from "zod";
import { Count, Id, Time } from "./values.ts";

// What Codex itself reports of a task, or of a sandbox like a new task's.

const Json = z.record(z.string(), z.unknown());

export const EffectiveValue = z.object({
  path: z.array(z.string()),
  value: z.unknown(),
  layer: z.enum(["codex", "team", "environment", "personal", "repository", "slipway"]),
});
export type EffectiveValue = z.infer<typeof EffectiveValue>;

export const EffectiveValues = z.object({ values: z.array(EffectiveValue) });

export const FoundSkill = z.object({
  name: z.string(),
  description: z.string(),
  path: z.string(),
  source: z.enum(["repository", "codex", "extension", "plugin", "other"]),
  enabled: z.boolean(),
});
export type FoundSkill = z.infer<typeof FoundSkill>;

const Faults = z
  .array(z.object({ path: z.string(), message: z.string() }))
  .describe("Files that Codex could not read.");

export const FoundSkills = z.object({ skills: z.array(FoundSkill), faults: Faults });
export type FoundSkills = z.infer<typeof FoundSkills>;

export const ServerTool = z.object({
  name: z.string(),
  description: z.string(),
  inputSchema: Json,
  readOnly: z.boolean(),
});
export type ServerTool = z.infer<typeof ServerTool>;

export const FoundServer = z.object({
  name: z.string(),
  source: z.enum(["extension", "plugin", "repository"]),
  state: z.enum(["ready", "starting", "notStarted", "unreachable", "notAuthorised", "toolsUnavailable"]),
  reason: z.string().nullable(),
  tools: z.array(ServerTool),
  resources: z.array(z.object({ uri: z.string(), name: z.string(), mimeType: z.string().nullable() })),
});
export type FoundServer = z.infer<typeof FoundServer>;

export const FoundServers = z.object({ servers: z.array(FoundServer) });

export const FoundHook = z.object({
  key: z.string(),
  event: z.string(),
  matcher: z.string().nullable(),
  command: z.string().describe("Or what else it runs."),
  source: z.enum(["extension", "repository", "plugin", "other"]),
  path: z.string(),
  hash: z.string(),
  trust: z.enum(["trusted", "untrusted", "changed"]),
});
export type FoundHook = z.infer<typeof FoundHook>;

export const FoundHooks = z.object({ hooks: z.array(FoundHook), faults: Faults });
export type FoundHooks = z.infer<typeof FoundHooks>;

/** In a journal it is an item of the type `hookRun`, whose entry's text is the output. */
export const HookRunItem = z.object({
  event: z.string(),
  name: z.string().nullable(),
  path: z.string(),
  status: z.string().describe("Codex's: completed, failed, blocked or stopped."),
  at: Time,
  durationMs: Count.nullable(),
});
export type HookRunItem = z.infer<typeof HookRunItem>;

export const HookRun = HookRunItem.extend({ task: Id, turn: Count, output: z.string() });
export type HookRun = z.infer<typeof HookRun>;

export const ServerCall = z.strictObject({
  server: z.string().max(200),
  tool: z.string().max(200),
  arguments: Json.default({}),
});
export type ServerCall = z.infer<typeof ServerCall>;

export const ServerResult = z.object({
  content: z.array(Json).describe("As the server sent it."),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});
export type ServerResult = z.infer<typeof ServerResult>;

export const ResourceAddress = z.object({ server: z.string().max(200), uri: z.string().max(4000) });
export type ResourceAddress = z.infer<typeof ResourceAddress>;

export const ResourceContents = z.object({
  contents: z.array(
    z.object({
      uri: z.string(),
      mimeType: z.string().nullish(),
      text: z.string().optional(),
      blob: z.string().optional(),
    }),
  ),
});
export type ResourceContents = z.infer<typeof ResourceContents>;

export type TaskInspection = { ask: "listServers" | "listHooks" };

export type Inspection =
  | TaskInspection
  | { ask: "readConfiguration" | "findSkills" }
  | ({ ask: "callTool" } & ServerCall)
  | ({ ask: "readResource" } & ResourceAddress);

/** What Codex is to judge before it is saved. */
export type Trial = { toml: string } | { tool: { name: string; description: string; inputSchema: object } };

export const TrialResult = z.object({
  fault: z.object({ line: Count.nullable(), message: z.string() }).nullable(),
  models: z.array(z.object({ id: z.string(), efforts: z.array(z.string()) })),
});
export type TrialResult = z.infer<typeof TrialResult>;
