import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { afterAll, expect, test } from "vitest";
import { migrate } from "../../cli/host/migrations.ts";
import { scratchDirectory, writeFiles } from "../support/scratch.ts";

const worker = { modules: true, script: "export default {};", d1Databases: ["DB"] };
const miniflare = new Miniflare(convertV4MiniflareOptions({ ...worker, cf: false, telemetry: { enabled: false } }));
afterAll(() => miniflare.dispose());

test("a migration is applied once, whole or not at all, and never by an older version", async () => {
  const database = await miniflare.getD1Database("DB");
  const names = async (): Promise<unknown[]> => (await database.prepare("SELECT name FROM boats").raw()).flat();
  const sql = (...statements: string[]): string => statements.join(";\n--> statement-breakpoint\n");
  const first = { "0000_boats.sql": sql("CREATE TABLE boats (\n name TEXT\n)", "INSERT INTO boats VALUES ('a;b')") };
  const directory = scratchDirectory(first);

  await migrate(database, directory);
  await migrate(database, directory);
  expect(await names()).toEqual(["a;b"]);

  writeFiles(directory, { "0001_more.sql": sql("INSERT INTO boats VALUES ('c')", "INSERT INTO nowhere VALUES (1)") });
  await expect(migrate(database, directory)).rejects.toThrow("0001_more.sql failed");
  expect(await names()).toEqual(["a;b"]);

  writeFiles(directory, { "0001_more.sql": "INSERT INTO boats VALUES ('c');" });
  await migrate(database, directory);
  expect(await names()).toEqual(["a;b", "c"]);

  await expect(migrate(database, scratchDirectory(first))).rejects.toThrow("belongs to a newer Slipway");
});
