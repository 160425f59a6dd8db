import type { Context } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";

const HINT = "Correct it and try again; nothing was changed.";

export const IdempotencyKey = z.string().min(1).max(255).optional();

/** Parses input, or refuses it with a sentence that names each faulty field. */
export function parse<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  subject = "The request",
): z.output<Schema> {
  const result = schema.safeParse(input, { error: (issue) => (issue.input === undefined ? "is required" : undefined) });
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 5).map(({ path, message }) => {
    // Slipway's own messages go on from the field's name; zod's are sentences of their own.
    const separator = /^[a-z]/.test(message) ? " " : ": ";
    return `${z.core.toDotPath(path) || subject}${separator}${message}`;
  });
  throw new SlipwayError("invalid_request", `${faults.join("; ")}.`, HINT);
}

export async function limitBody(http: Context, maxSize: number, subject: string): Promise<void> {
  const onError = (): never => {
    throw new SlipwayError("too_large", `${subject} is larger than ${maxSize / 2 ** 20} MiB.`, "Send less.");
  };
  await bodyLimit({ maxSize, onError })(http, async () => {});
}

export async function readText(http: Context): Promise<string> {
  await limitBody(http, limits.requestBytes, "The request");
  return http.req.text();
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new SlipwayError("invalid_request", `The request's body is not JSON: ${messageOf(error)}.`, HINT);
  }
}
