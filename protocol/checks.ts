import { z } from "zod";
import { Count } from "./values.ts";

export const Check = z.object({
  command: z.string(),
  status: z.enum(["running", "passed", "failed", "skipped", "stale"]),
  exitCode: z.number().int().nullable(),
  durationMs: Count.nullable(),
});
export type Check = z.infer<typeof Check>;
