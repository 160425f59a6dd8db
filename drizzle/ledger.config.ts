import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "sqlite",
  driver: "durable-sqlite",
  schema: "workers/ledger/object-tables.ts",
  out: "drizzle/ledger",
});
