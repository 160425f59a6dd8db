import { z } from "zod";
import { Commit, Count } from "./values.ts";

export const Check = z.object({
  command: z.string(),
  status: z.enum(["running", "passed", "failed", "skipped", "stale"]),
  exitCode: z.number().int().nullable(),
  durationMs: Count.nullable(),
  tree: Commit.optional().describe("The checkpoint that it ran on."),
  failedBefore: z
    .boolean()
    .optional()
    .describe("For one that failed: whether it also fails on the task's first files."),
  entry: z.string().optional().describe("The id of the entry that has its log."),
});
export type Check = z.infer<typeof Check>;

export const Verdict = z
  .enum(["passed", "failed", "stale", "unverified"])
  .describe("What Slipway's own runs of the checks say of the files as they are now.");
export type Verdict = z.infer<typeof Verdict>;
