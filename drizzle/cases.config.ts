import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "sqlite",
  driver: "durable-sqlite",
  schema: "workers/cases/object-tables.ts",
  out: "drizzle/cases",
});
