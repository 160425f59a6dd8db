import type { EnvironmentSpec } from "./environment-spec.ts";
import { limits } from "./limits.ts";

export type FullSpec = Required<EnvironmentSpec>;

/** Every part, always in one order, so that two of them can be compared as text. */
export function withDefaults(spec: EnvironmentSpec): FullSpec {
  return {
    setup: spec.setup,
    maintenance: spec.maintenance ?? "",
    checks: spec.checks,
    taskNetwork: spec.taskNetwork ?? "registries",
    buildNetwork: spec.buildNetwork ?? "public",
    allowedHosts: spec.allowedHosts,
    turnSeconds: spec.turnSeconds,
    buildSeconds: spec.buildSeconds ?? limits.defaultBuildSeconds,
    rebuildSchedule: spec.rebuildSchedule ?? null,
    scriptedModel: spec.scriptedModel,
    image: spec.image ?? null,
    pool: spec.pool ?? null,
    runnerLabels: spec.runnerLabels ?? [],
    repositories: spec.repositories,
    services: spec.services ?? [],
    variables: spec.variables,
    resources: spec.resources ?? {},
  };
}
