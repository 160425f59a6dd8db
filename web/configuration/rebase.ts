import { isSameTable, leavesOf, type Table, valueAt } from "../../protocol/config-values.ts";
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
  const [before, after] = [tryToml(base).table, tryToml(mine).table];
  const byLines = merge(base, mine, theirs);
  if (!before || !after) return byLines ?? mine;
  const changes = [...leavesOf(before), ...leavesOf(after)]
    .map(({ path }) => ({ path, value: valueAt(after, path) }))
    .filter(({ path, value }) => JSON.stringify(value) !== JSON.stringify(valueAt(before, path)));
  const byKeys = editToml(theirs, changes);
  // A merge of lines keeps my comments too, but may put a key under their heading.
  const isSound = byLines !== undefined && isSameTable(tryToml(byLines).table ?? {}, readToml(byKeys));
  return isSound ? byLines : byKeys;
}

/** Where both changed the same lines, theirs stay and mine follow. */
function rebasedInstructions(base: string, mine: string, theirs: string): string {
  const known = new Set([...base.split("\n"), ...theirs.split("\n")]);
  return (
    merge(base, mine, theirs) ?? [theirs.trimEnd(), ...mine.split("\n").filter((line) => !known.has(line))].join("\n")
  );
}

/** My changes to `base`, made to theirs. Where both changed the same key, mine counts. */
export function rebased(base: Content, mine: Content, theirs: Content): Content {
  return {
    toml: rebasedToml(base.toml, mine.toml, theirs.toml),
    instructions: rebasedInstructions(base.instructions, mine.instructions, theirs.instructions),
  };
}
