// Values of Codex's config.toml, by the path of their key.

export type Table = Record<string, unknown>;

/** A key as the pinned Codex reports it. One of the type `toml` has no simpler form. */
export type ConfigKey = {
  path: string[];
  type: "boolean" | "integer" | "string" | "list" | "choice" | "toml";
  choices?: string[];
  default?: unknown;
  /** These two are a feature's. */
  stage?: string;
  description?: string;
};

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);

export const valueAt = (table: unknown, path: string[]): unknown =>
  path.reduce((outer, name) => (isTable(outer) && Object.hasOwn(outer, name) ? outer[name] : undefined), table);

export const nested = (path: string[], value: unknown): Table =>
  path.reduceRight((inner, name) => ({ [name]: inner }), value) as Table;

/** As Codex lays one file over another: tables are joined, and any other value is replaced. */
export function merged(...tables: Table[]): Table {
  const joined = new Map<string, unknown>();
  for (const [name, value] of tables.flatMap(Object.entries)) {
    const below = joined.get(name);
    joined.set(name, isTable(below) && isTable(value) ? merged(below, value) : value);
  }
  return Object.fromEntries(joined);
}

/** Every value that is not itself a table. */
export function leavesOf(table: Table, above: string[] = []): { path: string[]; value: unknown }[] {
  return Object.entries(table).flatMap(([name, value]) =>
    isTable(value) ? leavesOf(value, [...above, name]) : { path: [...above, name], value },
  );
}

/** Whatever the order of their keys. */
export function isSameTable(one: Table, other: Table): boolean {
  const contentOf = (table: Table): string =>
    String(
      leavesOf(table)
        .map((leaf) => JSON.stringify(leaf))
        .sort(),
    );
  return contentOf(one) === contentOf(other);
}

/** A copy with another value. For undefined the key goes, and so does a table that this leaves empty. */
export function withValue(table: Table, [name = "", ...rest]: string[], value: unknown): Table {
  const below = valueAt(table, [name]);
  const inner = rest.length > 0 ? withValue(isTable(below) ? below : {}, rest, value) : value;
  const isGone = value === undefined && (!isTable(inner) || Object.keys(inner).length === 0);
  const entries = Object.entries({ ...table, [name]: inner });
  return Object.fromEntries(entries.filter(([key]) => !(isGone && key === name)));
}

/** As TOML writes a dotted key. */
export const dotted = (path: string[]): string =>
  path.map((name) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name))).join(".");
