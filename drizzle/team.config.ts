import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "sqlite",
  driver: "durable-sqlite",
  schema: "workers/teams/object-tables.ts",
  out: "drizzle/team",
});
