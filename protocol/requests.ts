import { z } from "zod";
import { Id, Person, Time } from "./values.ts";

// Whatever Codex asks of a person has one shape: some text, perhaps some fields, and choices.

export const FieldValue = z.union([
  z.string().max(20_000),
  z.number(),
  z.boolean(),
  z.array(z.string().max(2000)).max(100),
]);
export type FieldValue = z.infer<typeof FieldValue>;

export const Field = z.object({
  name: z.string(),
  label: z.string(),
  description: z.string().optional(),
  /** `choice` takes one option's value, and `choices` a list of them. A `secret` is never shown again. */
  type: z.enum(["text", "secret", "number", "integer", "boolean", "choice", "choices"]),
  required: z.boolean(),
  options: z.array(z.object({ value: z.string(), label: z.string(), description: z.string().optional() })).optional(),
  /** A `choice` that also takes the person's own words. */
  allowsOther: z.boolean().optional(),
  default: FieldValue.optional(),
  /** Bounds on a number, a text's length or a list's length. */
  minimum: z.number().optional(),
  maximum: z.number().optional(),
});
export type Field = z.infer<typeof Field>;

export const Choice = z.object({
  id: z.string(),
  label: z.string(),
  /** Only a choice that accepts takes the fields' values. */
  accepts: z.boolean(),
});
export type Choice = z.infer<typeof Choice>;

export const Request = z.object({
  id: Id,
  type: z.enum(["command", "files", "permissions", "questions", "form", "link"]),
  title: z.string(),
  /** The asker's own words: a reason, or an MCP server's message. */
  detail: z.string().optional(),
  /** To be shown as it is, in a fixed-width font: the command, the patch or the permissions. */
  code: z.string().optional(),
  /** For `link`: an http or https address that the person opens. */
  url: z.string().optional(),
  fields: z.array(Field),
  choices: z.array(Choice),
});
export type Request = z.infer<typeof Request>;

export const Answer = z.strictObject({
  choice: z.string().max(200).describe("The id of one of the request's choices."),
  values: z.record(z.string().max(200), FieldValue).default({}).describe("By field name."),
});
export type Answer = z.infer<typeof Answer>;

export const RequestState = z.discriminatedUnion("status", [
  z.object({ status: z.literal("pending") }),
  /** Its turn or its process ended first, or Codex took it back. */
  z.object({ status: z.literal("expired"), at: Time }),
  z.object({
    status: z.literal("answered"),
    by: Person,
    at: Time,
    choice: Choice,
    values: z.record(z.string(), FieldValue).describe("Without secrets."),
  }),
]);
export type RequestState = z.infer<typeof RequestState>;

export const RequestRecord = z.object({ request: Request, state: RequestState });
export type RequestRecord = z.infer<typeof RequestRecord>;

export const requestEntryId = (id: string): string => `request-${id}`;
