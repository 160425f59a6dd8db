import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "sqlite",
  driver: "durable-sqlite",
  schema: "workers/fleet/object-tables.ts",
  out: "drizzle/pool",
});
