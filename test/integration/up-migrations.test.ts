import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { afterAll, expect, test } from "vitest";
import { migrate } from "../../cli/host/migrations.ts";
import { createWall } from "../../cli/host/wall.ts";
import { scratchDirectory, writeFiles } from "../support/scratch.ts";

const wall = createWall({ DB: "boats" });
const miniflare = new Miniflare(
  convertV4MiniflareOptions({ ...wall.worker, cf: false, telemetry: { enabled: false } }),
);
afterAll(() => miniflare.dispose());

test("a migration is applied once, whole or not at all, and never by an older version", async () => {
  const database = wall.batchOn(miniflare, "DB");
  const names = async (): Promise<unknown[]> => (await database(["SELECT name FROM boats"])).map(({ name }) => name);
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

test("nobody else gets a statement through Miniflare's port", async () => {
  const body = JSON.stringify({ binding: "DB", statements: ["SELECT 1"] });
  for (const headers of [{}, { authorization: "guess" }])
    expect((await fetch(await miniflare.ready, { method: "POST", headers, body })).status).toBe(403);
});
