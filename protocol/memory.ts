import { z } from "zod";
import { limits } from "./limits.ts";
import type { Funding } from "./link.ts";
import { Count, ProblemSchema, Time } from "./values.ts";

export const MemoryMode = z.enum(["on", "read", "off"]);
export type MemoryMode = z.infer<typeof MemoryMode>;

/** One person's in one environment. */
export const MemoryState = z.object({
  environment: z.string(),
  enabled: z.boolean(),
  isUpdating: z.boolean().describe("Codex is consolidating a task into it now."),
  updatedAt: Time.nullable().describe("Null while it is empty."),
  problem: ProblemSchema.nullable().describe("Why the newest attempt to add a task failed."),
});
export type MemoryState = z.infer<typeof MemoryState>;

export const Memory = MemoryState.extend({
  summary: z.string().describe("Markdown, which later tasks' requests to the model have."),
  notes: z
    .array(z.object({ name: z.string(), text: z.string() }))
    .describe("One for each remembered task, the newest first. Codex can open these."),
});
export type Memory = z.infer<typeof Memory>;

export const MemoryUpdate = z.object({ tasks: Count.describe("How many tasks are to be added.") });

/** Has a task's runner add its thread to a memory. The keeper's home, of this many bytes, follows on the channel. */
export type RememberRequest = { ask: "remember"; funding: Funding; homeBytes: number };

/** `home` is a gzipped tar archive in Base64, which only keepers open. */
export const Remembered = z.object({
  summary: z.string().max(limits.memorySummaryCharacters),
  notes: z.array(z.object({ name: z.string().regex(/^[\w-][\w.-]{0,200}$/), text: z.string() })),
  home: z.base64(),
});
export type Remembered = z.infer<typeof Remembered>;

/** Null if the task has no thread of its own yet. */
export const RememberAnswer = z.object({ remembered: Remembered.nullable() });
export type RememberAnswer = z.infer<typeof RememberAnswer>;
