import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";
import type { BuildObject } from "./builds/object.ts";
import type { PoolObject } from "./fleet/object.ts";
import type { TaskObject } from "./tasks/object.ts";
import type { TeamObject } from "./teams/object.ts";

/** What wrangler.toml and the deployment's secrets give the Worker. */
export type Bindings = {
  ASSETS: Fetcher;
  DB: D1Database;
  BLOBS: R2Bucket;
  TEAMS: DurableObjectNamespace<TeamObject>;
  TASKS: DurableObjectNamespace<TaskObject>;
  BUILDS: DurableObjectNamespace<BuildObject>;
  POOLS: DurableObjectNamespace<PoolObject>;
  SESSION_KEY: string;
  VAULT_KEY: string;
  INSTALLER_TOKEN: string;
  PUBLIC_URL?: string;
};

export function database(env: Bindings): DrizzleD1Database {
  return drizzle(env.DB);
}
