import { z } from "zod";
import { Count, Id } from "./values.ts";

const Short = z.string().max(1000);

/** What Codex is up to, beside the conversation. */
export const Activity = z.object({
  steps: z
    .array(z.object({ step: Short, status: Short.describe("pending, inProgress or completed") }))
    .max(100)
    .describe("The newest plan's steps."),
  agents: z
    .array(
      z.object({
        id: Short,
        name: Short,
        status: z.enum(["running", "completed", "failed", "interrupted"]),
        message: Short.nullable().describe("The start of its newest message."),
      }),
    )
    .max(50)
    .describe("Sub-agents."),
  terminals: z
    .array(z.object({ id: Short, command: Short }))
    .max(100)
    .describe("Commands that run on in the background."),
  context: z
    .object({ tokens: Count, window: Count.nullable() })
    .nullable()
    .describe("How full the model's context is."),
});
export type Activity = z.infer<typeof Activity>;

export const GoalStatus = z.enum(["active", "paused", "blocked", "usageLimited", "budgetLimited", "complete"]);

export const Goal = z.object({
  id: Id,
  objective: z.string(),
  status: GoalStatus,
  tokenBudget: Count.nullable(),
  tokensUsed: Count,
  timeUsedSeconds: Count,
});
export type Goal = z.infer<typeof Goal>;

const TokenBudget = z.number().int().positive().nullable();

export const NewGoal = z.strictObject({
  objective: z.string().trim().min(1, "is empty").max(4000, "is longer than 4000 characters"),
  tokenBudget: TokenBudget.default(null),
});
export type NewGoal = z.infer<typeof NewGoal>;

export const GoalChange = z.strictObject({
  status: z.enum(["active", "paused"]).optional(),
  tokenBudget: TokenBudget.optional(),
});
export type GoalChange = z.infer<typeof GoalChange>;
