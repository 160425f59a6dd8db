import reported from "../../protocol/codex/config-keys.json";
import { LOCKED_KEYS } from "../../protocol/config-locks.ts";
import { type ConfigKey, dotted } from "../../protocol/config-values.ts";
import { matching } from "../palette/matching.ts";
import { COMMON_KEYS } from "./common-keys.ts";

/** Generated from the pinned Codex in this shape, which the type of a JSON file is too wide to show. */
const CATALOGUE = reported as ConfigKey[];

export const startsWith = (path: string[], start: string[]): boolean =>
  start.every((name, depth) => path[depth] === name);

const SIMPLE_TYPES: Record<string, ConfigKey["type"]> = { boolean: "boolean", string: "string" };

/** The catalogue, and a key for each locked path and each of these values that it lacks. */
export function keysWith(values: { path: string[]; value?: unknown }[]): ConfigKey[] {
  const keys = [...CATALOGUE];
  for (const { path, value } of [...LOCKED_KEYS.map((locked) => ({ ...locked, value: undefined })), ...values]) {
    const isKnown = keys.some((key) => startsWith(path, key.path) || startsWith(key.path, path));
    if (!isKnown) keys.push({ path, type: SIMPLE_TYPES[typeof value] ?? "toml" });
  }
  return keys;
}

export function findKeys(keys: ConfigKey[], query: string): ConfigKey[] {
  return matching(keys, query, ({ path, description = "" }) => {
    const name = dotted(path);
    return `${name} ${COMMON_KEYS.get(name)?.title ?? ""} ${description}`;
  });
}

export const countKeys = (query: string): number => findKeys(CATALOGUE, query).length;
