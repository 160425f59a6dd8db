import reported from "../../protocol/codex/config-keys.json" with { type: "json" };
import { LOCK_REASONS, lockOf } from "../../protocol/config-locks.ts";
import { type ConfigKey, dotted, leavesOf, type Table, valueAt } from "../../protocol/config-values.ts";
import type { EffectiveValue } from "../../protocol/inspection.ts";
import { readToml } from "../../protocol/toml.ts";
import { parseValue } from "../exec/codex-config.ts";
import { wrongUsage } from "../flags.ts";

const CATALOGUE = new Map((reported as ConfigKey[]).map((key) => [dotted(key.path), key]));

export type KeyState = ConfigKey & {
  key: string;
  /** In the scope that was asked about. */
  stored: unknown;
  effective: unknown;
  layer: EffectiveValue["layer"] | null;
  /** Why no scope may set it. */
  lock: string | null;
};

export function pathOf(key: string): string[] {
  try {
    const [leaf, ...others] = leavesOf(readToml(`${key} = 0`));
    if (leaf && others.length === 0 && !key.includes("#")) return leaf.path;
  } catch {
    // The refusal below says more than TOML's would.
  }
  throw wrongUsage(`"${key}" is not a key.`, "Give one such as model_verbosity or features.goals.");
}

export const isUnder = (path: string[], above: string[]): boolean => above.every((name, depth) => path[depth] === name);

/** Every key that Codex reports, and any other that has a value. `effective` is empty if Codex could not be asked. */
export function keyStates(stored: Table, effective: EffectiveValue[]): KeyState[] {
  // Codex reports no value for a feature that nothing sets.
  const defaults = [...CATALOGUE.values()].flatMap(({ path, default: value }): EffectiveValue[] =>
    effective.length > 0 && value !== undefined ? [{ path, value, layer: "codex" }] : [],
  );
  const values = new Map([...defaults, ...effective].map((each) => [dotted(each.path), each]));
  const others = [...leavesOf(stored), ...effective].map(({ path }): [string, ConfigKey] => [
    dotted(path),
    { path, type: "toml" },
  ]);
  const states = [...new Map([...others, ...CATALOGUE])].map(([key, described]): KeyState => {
    const [found, lock] = [values.get(key), lockOf(described.path)];
    return {
      key,
      ...described,
      stored: valueAt(stored, described.path) ?? null,
      effective: found?.value ?? null,
      layer: found?.layer ?? null,
      lock: lock ? LOCK_REASONS[lock] : null,
    };
  });
  return states.sort((one, other) => (one.key < other.key ? -1 : 1));
}

/** A key of the type `string` takes the text as it is. Codex judges what the catalogue cannot. */
export function typedValue(path: string[], text: string): unknown {
  const key = dotted(path);
  const { type = "toml", choices = [] } = CATALOGUE.get(key) ?? {};
  const value = parseValue(text);
  const requiring = (fits: boolean, expected: string): unknown => {
    if (fits) return value;
    throw wrongUsage(`${key} cannot be ${JSON.stringify(text)}.`, `Give ${expected}.`);
  };
  switch (type) {
    case "string":
      return text;
    case "boolean":
      return requiring(typeof value === "boolean", "true or false");
    case "integer":
      return requiring(Number.isSafeInteger(value), "a whole number");
    case "list":
      return requiring(Array.isArray(value), `a list such as '["one", "two"]'`);
    case "choice":
      // Some choices take a table of their own.
      return requiring(typeof value !== "string" || choices.includes(value), `one of ${choices.join(", ")}`);
    case "toml":
      return requiring(typeof value !== "string" || !/^\s*[[{]/.test(text), "a TOML value");
  }
}
