import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "sqlite",
  driver: "durable-sqlite",
  schema: "workers/work/object-tables.ts",
  out: "drizzle/work",
});
