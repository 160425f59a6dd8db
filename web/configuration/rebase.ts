import { leavesOf, type Table, valueAt } from "../../protocol/config-values.ts";
import type { Configuration } from "../../protocol/configuration.ts";
import { readToml } from "../../protocol/toml.ts";
import { editToml } from "../../protocol/toml-editing.ts";
import { merge } from "../files/line-diff.ts";

export type Content = Pick<Configuration, "toml" | "instructions">;

export function tryToml(text: string): { table: Table; fault?: undefined } | { table?: undefined; fault: Error } {
  try {
    return { table: readToml(text) };
  } catch (error) {
    if (error instanceof Error) return { fault: error };
    throw error;
  }
}

function rebasedToml(base: string, mine: string, theirs: string): string {
  const byLines = merge(base, mine, theirs);
  if (byLines !== undefined && tryToml(byLines).table) return byLines;
  const [before, after] = [tryToml(base).table, tryToml(mine).table];
  if (!before || !after) return mine;
  const changes = [...leavesOf(before), ...leavesOf(after)]
    .map(({ path }) => ({ path, value: valueAt(after, path) }))
    .filter(({ path, value }) => JSON.stringify(value) !== JSON.stringify(valueAt(before, path)));
  return editToml(theirs, changes);
}

/** My changes to `base`, made to theirs. Where both changed the same key, or the same instructions, mine count. */
export function rebased(base: Content, mine: Content, theirs: Content): Content {
  return {
    toml: rebasedToml(base.toml, mine.toml, theirs.toml),
    instructions: merge(base.instructions, mine.instructions, theirs.instructions) ?? mine.instructions,
  };
}
