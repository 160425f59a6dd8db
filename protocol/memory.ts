import { z } from "zod";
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
