import { z } from "zod";
import { limits } from "./limits.ts";
import { Count, Id, Person, Time } from "./values.ts";

const Output = z.string().max(limits.toolCharacters + 100);

export const ToolOutcome = z.object({ status: z.enum(["succeeded", "failed", "unknown"]), output: Output });
export type ToolOutcome = z.infer<typeof ToolOutcome>;

export const ToolCall = z.object({
  key: Id.describe("The idempotency key that the endpoint or the command was given."),
  task: Id,
  turn: Count,
  item: z.string().describe("The id of Codex's item."),
  tool: z.string(),
  backend: z.enum(["endpoint", "command"]),
  arguments: z.string().describe("As JSON."),
  status: z.enum(["running", ...ToolOutcome.shape.status.options]).describe("`unknown` was cut off mid-way."),
  output: z.string(),
  startedAt: Time,
  endedAt: Time.nullable(),
  settledBy: Person.nullable().describe("Who settled an unknown outcome, or asked the endpoint for it."),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const ToolCalls = z.object({ calls: z.array(ToolCall) });

export const Settlement = z.strictObject({
  status: z.enum(["succeeded", "failed"]),
  output: Output.default("").describe("What the model is told, should it make the same call again."),
});

/** What a runner says before a call. `refusal` is why it will not be made. */
export const NewToolCall = ToolCall.pick({ key: true, turn: true }).extend({
  item: z.string().max(200),
  extension: Id,
  arguments: z.string().max(limits.toolCharacters),
  refusal: Output.optional(),
});
export type NewToolCall = z.infer<typeof NewToolCall>;

export const REPEAT_REFUSED =
  "Not made: the same call was made before, and its outcome is unknown until a person settles it.";

/** Labels a cut. */
export const toolOutput = (text: string): string =>
  text.length > limits.toolCharacters
    ? `${text.slice(0, limits.toolCharacters).toWellFormed()}\n[The rest of the output is left out.]`
    : text;
