import { stringify } from "smol-toml";
import { z } from "zod";
import { withDefaults } from "./environment-defaults.ts";
import { EnvironmentSpec } from "./environment-spec.ts";
import { EnvironmentName } from "./environments.ts";
import { ValueKind } from "./vault.ts";

const Secret = z.strictObject({
  name: z.string(),
  kind: ValueKind.exclude(["variable"]),
  hosts: z.array(z.string()).optional(),
});

/** An environment as a file: its parts under the API's names, and which secrets it expects. */
export const EnvironmentFile = EnvironmentSpec.extend({
  name: EnvironmentName.optional(),
  secrets: z.array(Secret).default([]),
});
export type EnvironmentFile = z.infer<typeof EnvironmentFile>;

const isBlank = (value: unknown): boolean =>
  value === null ||
  value === undefined ||
  value === "" ||
  (typeof value === "object" && Object.keys(value).length === 0);

/** Scripts and lists take a line for each of theirs, so that they can be read and compared. */
function entry(key: string, value: unknown): string {
  const isLiteral = typeof value === "string" && value.includes("\n") && !/'{3}|[^\P{Cc}\n\t]/u.test(value);
  if (isLiteral) return `${key} = ${"'".repeat(3)}\n${value}${"'".repeat(3)}\n`;
  if (!Array.isArray(value) || typeof value[0] !== "string") return stringify({ [key]: value });
  const items = value.map((item) => `  ${stringify({ item }).replace("item = ", "").trim()},\n`);
  return `${key} = [\n${items.join("")}]\n`;
}

export function writeEnvironmentFile({ name, secrets, ...spec }: EnvironmentFile): string {
  const parts = Object.entries({ name, ...withDefaults(spec), secrets }).filter(([, value]) => !isBlank(value));
  return parts.map(([key, value]) => entry(key, value).replace(/^\[/, "\n[")).join("");
}
