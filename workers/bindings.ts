import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";
import type { Context } from "hono";
import type { DeploymentSettings } from "../protocol/deployment.ts";
import { limits } from "../protocol/limits.ts";
import type { AutomationObject } from "./automations/object.ts";
import type { BuildObject } from "./builds/object.ts";
import type { CasesObject } from "./cases/object.ts";
import type { ChatObject } from "./chats/object.ts";
import type { PoolObject } from "./fleet/object.ts";
import type { LedgerObject } from "./ledger/object.ts";
import type { MonitorObject } from "./monitor/object.ts";
import type { TaskObject } from "./tasks/object.ts";
import type { TeamObject } from "./teams/object.ts";

/** What wrangler.toml and the deployment's secrets give the Worker. */
export type Bindings = DeploymentSettings & {
  ASSETS: Fetcher;
  DB: D1Database;
  BLOBS: R2Bucket;
  TEAMS: DurableObjectNamespace<TeamObject>;
  TASKS: DurableObjectNamespace<TaskObject>;
  CHATS: DurableObjectNamespace<ChatObject>;
  BUILDS: DurableObjectNamespace<BuildObject>;
  POOLS: DurableObjectNamespace<PoolObject>;
  LEDGERS: DurableObjectNamespace<LedgerObject>;
  AUTOMATIONS: DurableObjectNamespace<AutomationObject>;
  CASES: DurableObjectNamespace<CasesObject>;
  MONITOR: DurableObjectNamespace<MonitorObject>;
  LOW_RATE: RateLimit;
  HIGH_RATE: RateLimit;
};

/** `request` is the id that the answer and the log carry. */
export type HttpEnvironment = {
  Bindings: Bindings;
  Variables: { request: string; route?: { name: string; params: Record<string, string> } };
};
export type Http = Context<HttpEnvironment>;

export function database(env: Bindings): DrizzleD1Database {
  return drizzle(env.DB);
}

/** How long a runner may be out of contact before its work is interrupted, and may move. */
export function runnerPatienceMs(env: Bindings): number {
  return Number(env.RUNNER_SILENCE_MS) || limits.runnerSilenceMs;
}

/** How long a private task is idle before it is added to its owner's memory. */
export function memoryRestMs(env: Bindings): number {
  return Number(env.MEMORY_REST_MS) || limits.memoryRestMs;
}
