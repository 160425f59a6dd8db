import { z } from "zod";
import { MemoryMode } from "./memory.ts";
import { presetNames, presets } from "./presets.ts";

export const Permissions = z.strictObject({
  sandbox: z.enum(["read-only", "workspace-write", "danger-full-access"]),
  approvalPolicy: z.enum(["untrusted", "on-request", "never"]),
  approvalsReviewer: z.enum(["user", "auto_review"]),
});
export type Permissions = z.infer<typeof Permissions>;

const Name = z.string().min(1).max(200);

export const TaskSettings = z.strictObject({
  permissions: Permissions,
  model: Name.nullable().describe("One that Codex lists. Null takes the connection's, or else Codex's default."),
  effort: Name.nullable().describe("One that Codex lists for the model. Null takes the model's default."),
  plan: z.boolean().describe("Plan mode: read-only whatever the permissions say."),
  memory: MemoryMode.optional().describe(
    "In a private task whose owner has turned memory on: `on`, the default, uses it and adds to it; `read` only uses it.",
  ),
});
export type TaskSettings = z.infer<typeof TaskSettings>;

const Preset = z.enum(presetNames).transform((name): Permissions => presets[name].permissions);

export const SettingsChange = TaskSettings.extend({
  permissions: z.union([Preset, Permissions], {
    error: `must be one of ${presetNames.join(", ")}, or an object of Codex's three policies`,
  }),
}).partial();
export type SettingsChange = z.infer<typeof SettingsChange>;

/** A model as Codex lists it. */
export const ModelChoice = z.object({
  id: Name,
  name: Name,
  isDefault: z.boolean(),
  efforts: z.array(Name).max(20),
  defaultEffort: Name,
  takesAudio: z.boolean().optional(),
});
export type ModelChoice = z.infer<typeof ModelChoice>;
