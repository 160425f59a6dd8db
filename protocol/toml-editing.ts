import { patch } from "@decimalturn/toml-patch";
import { stringify } from "smol-toml";
import { dotted, isSameTable, isTable, withValue } from "./config-values.ts";
import { readToml } from "./toml.ts";

/** As it stands after a key's equals sign, on one line. */
export function tomlValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(tomlValue).join(", ")}]`;
  if (!isTable(value)) return stringify({ value }).replace("value = ", "").trim();
  const fields = Object.entries(value).map(([name, inner]) => `${dotted([name])} = ${tomlValue(inner)}`);
  return fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
}

export const readTomlValue = (text: string): unknown => readToml(`value = ${text}`).value;

/** Sets keys, or removes those whose value is undefined. Comments and order stay, unless the editor cannot keep them. */
export function editToml(text: string, changes: { path: string[]; value: unknown }[]): string {
  if (changes.length === 0) return text;
  const config = changes.reduce((table, { path, value }) => withValue(table, path, value), readToml(text));
  try {
    const patched = patch(text, config, { inlineTableStart: 3 });
    if (isSameTable(readToml(patched), config)) return patched;
  } catch {
    // It fails on some lists: one of tables, or with a comment among its items.
  }
  return stringify(config);
}
