import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { Install } from "./install.ts";
import { scratchDirectory } from "./scratch.ts";

// What an embedded install keeps on its disk. D1, each object and R2's index are SQLite files.

const databasesOf = ({ data }: Install): string[] => fs.globSync(path.join(data, "edge/state/**/*.sqlite"));

function tablesOf(database: DatabaseSync): string[] {
  const rows = database.prepare("select name from sqlite_master where type = 'table'").all();
  return rows.map(({ name }) => String(name));
}

/** Runs a statement in every database that has `table`, and gives how many rows it changed. Stop the install first. */
export function changeStored(install: Install, table: string, statement: string): number {
  let changed = 0;
  for (const file of databasesOf(install)) {
    using database = new DatabaseSync(file);
    if (tablesOf(database).includes(table)) changed += Number(database.prepare(statement).run().changes);
  }
  return changed;
}

/** The tables in which a row has one of `texts`. It reads copies, so the install may be running; poll it then. */
export function tablesWith(install: Install, texts: string[]): string[] {
  const [found, copies] = [new Set<string>(), scratchDirectory()];
  for (const file of databasesOf(install)) {
    const copy = path.join(copies, crypto.randomUUID());
    for (const suffix of ["", "-wal"]) if (fs.existsSync(file + suffix)) fs.copyFileSync(file + suffix, copy + suffix);
    using database = new DatabaseSync(copy, { readOnly: true });
    for (const table of tablesOf(database)) {
      const rows = database.prepare(`select * from "${table}"`);
      rows.setReadBigInts(true);
      const values = rows.all().flatMap((row) => Object.values(row));
      const content = values.map((value) => (value instanceof Uint8Array ? Buffer.from(value) : value)).join();
      if (texts.some((text) => content.includes(text))) found.add(table);
    }
  }
  return [...found].sort();
}

/** The files under `directory` that have one of `texts` in their bytes or in their path. */
export function filesWith(directory: string, texts: string[]): string[] {
  const patterns = texts.flatMap((text) => ["-e", text]);
  // The runner's ballast is large and blank.
  const script = 'grep -rlaF --exclude=ballast "$@" .; find . | grep -F "$@"';
  const { stdout } = spawnSync("sh", ["-c", script, "sh", ...patterns], { cwd: directory, encoding: "utf8" });
  return stdout.split("\n").filter(Boolean);
}
