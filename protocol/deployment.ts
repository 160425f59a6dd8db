import { z } from "zod";
import { SlipwayError } from "./errors.ts";
import { LOG_LEVELS } from "./log.ts";

const Milliseconds = z.string().regex(/^[1-9]\d{3,7}$/, "must be a whole number from 1000");

const KEY = /[\w-]{43}/.source;

const Keys = z
  .string("is not set")
  .regex(
    new RegExp(`^\\s*${KEY}\\s*(,\\s*${KEY}\\s*)*$`),
    "must be 32 bytes in base64url, or several such with commas between",
  );

const WebAddress = z.url({ protocol: /^https?$/, error: "must be an http or https address" });

/** An empty variable counts as unset. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => value || undefined, schema.optional());

export const DeploymentKeys = z.object({
  SESSION_KEY: Keys,
  VAULT_KEY: Keys,
  INSTALLER_TOKEN: z.string("is not set").regex(/^[\x21-\x7e]{32,}$/, "must be at least 32 characters, without spaces"),
});
export type DeploymentKeys = z.infer<typeof DeploymentKeys>;

export const DeploymentVariables = z.object({
  PUBLIC_URL: optional(
    WebAddress.regex(/^https?:\/\/[^/?#@]+\/?$/, "must be an origin, such as https://slipway.example.com"),
  ),
  PREVIEW_DOMAIN: optional(
    z.string().regex(/^([a-z\d-]+\.)*[a-z\d-]+$/, "must be a domain in lower case, such as previews.example"),
  ),
  RUNNER_SILENCE_MS: optional(Milliseconds),
  MEMORY_REST_MS: optional(Milliseconds),
  LOG_LEVEL: optional(z.enum(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(", ")}`)),
  CHATGPT_ISSUER: optional(WebAddress),
  CHATGPT_API: optional(WebAddress),
});

/** The secrets and variables of the Worker. */
export const DeploymentSettings = DeploymentKeys.extend(DeploymentVariables.shape);
export type DeploymentSettings = z.infer<typeof DeploymentSettings>;

/** Names each setting that is missing or malformed, and quotes none. */
export function parseSettings<Schema extends z.ZodType>(
  schema: Schema,
  given: unknown,
  hint: string,
): z.output<Schema> {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  const faults = new Map(error.issues.toReversed().map(({ path, message }) => [path.join(), message]));
  const message = [...faults]
    .reverse()
    .map(([name, fault]) => `${name} ${fault}.`)
    .join(" ");
  throw new SlipwayError("misconfigured", message, hint);
}
