import type { Directory } from "../../protocol/files.ts";
import { ancestorsOf, childOf, parentOf } from "./paths.ts";

export type Entry = { path: string; kind: Directory["entries"][number]["kind"] };

export type Listing = { data: Directory | undefined; error: Error | null };

export type Row = Entry & {
  name: string;
  level: number;
  position: number;
  siblings: number;
  /** Only an unfolded directory has one. */
  listing: Listing | undefined;
};

/** The repository, and each unfolded directory that no folded one hides. */
export function directoriesToList(expanded: string[]): string[] {
  return ["", ...expanded.filter((path) => ancestorsOf(path).every((above) => expanded.includes(above)))];
}

export function rowsOf(listings: Map<string, Listing>, directory = "", level = 1): Row[] {
  const entries = listings.get(directory)?.data?.entries.filter(({ name }) => name !== ".git") ?? [];
  return entries.flatMap(({ name, kind }, index) => {
    const path = childOf(directory, name);
    const listing = kind === "directory" ? listings.get(path) : undefined;
    const row = { path, kind, name, level, position: index + 1, siblings: entries.length, listing };
    return listing ? [row, ...rowsOf(listings, path, level + 1)] : row;
  });
}

/** The row to which a key moves from the one at `index`, if it moves at all. */
export function rowAfterKey(rows: Row[], index: number, key: string, pageRows: number): Row | undefined {
  const row = rows[index];
  const at = (target: number): Row | undefined => rows[Math.min(Math.max(target, 0), rows.length - 1)];
  const moves: Record<string, () => Row | undefined> = {
    ArrowDown: () => at(index + 1),
    ArrowUp: () => at(index - 1),
    PageDown: () => at(index + pageRows),
    PageUp: () => at(index - pageRows),
    Home: () => rows[0],
    End: () => rows.at(-1),
    ArrowLeft: () => rows.find(({ path }) => path === parentOf(row?.path ?? "")) ?? row,
    ArrowRight: () => (row?.listing?.data?.entries.length ? rows[index + 1] : row),
  };
  return moves[key]?.();
}

/** The next row whose name starts with what was typed. A first letter moves on; further ones may stay. */
export function rowStartingWith(rows: Row[], index: number, typed: string): Row | undefined {
  const start = typed.length === 1 ? index + 1 : index;
  const matches = ({ name }: Row): boolean => name.toLowerCase().startsWith(typed.toLowerCase());
  return rows.slice(start).find(matches) ?? rows.find(matches);
}
