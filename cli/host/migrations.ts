import fs from "node:fs";
import path from "node:path";
import type { Miniflare } from "miniflare";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";

type Database = Awaited<ReturnType<Miniflare["getD1Database"]>>;

/** The table that `wrangler d1 migrations apply` keeps, so that an exported database carries on at Cloudflare. */
const LEDGER = `CREATE TABLE IF NOT EXISTS d1_migrations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT UNIQUE,
  applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL
)`;

/** Applies each new migration in one transaction with its entry in the ledger. */
export async function migrate(database: Database, directory: string): Promise<void> {
  await database.prepare(LEDGER).run();
  const { results } = await database.prepare("SELECT name FROM d1_migrations").all<{ name: string }>();
  const applied = results.map((row) => row.name);
  const known = fs.globSync("*.sql", { cwd: directory }).sort();

  const foreign = applied.find((name) => !known.includes(name));
  if (foreign) {
    const message = `The data directory belongs to a newer Slipway: this one lacks the migration ${foreign}.`;
    throw new SlipwayError("start_failed", message, "Update Slipway, or start with another --data directory.");
  }

  for (const name of known.filter((candidate) => !applied.includes(candidate))) {
    const statements = fs
      .readFileSync(path.join(directory, name), "utf8")
      .split("--> statement-breakpoint")
      .filter((statement) => statement.trim() !== "")
      .map((statement) => database.prepare(statement));
    const entry = database.prepare("INSERT INTO d1_migrations (name) VALUES (?)").bind(name);
    await database.batch([...statements, entry]).catch((error: unknown) => {
      const message = `The migration ${name} failed, and changed nothing: ${messageOf(error)}`;
      throw new SlipwayError("start_failed", message, "Go back to the version that ran before, and report this.");
    });
  }
}
