import type { RouteName } from "../../protocol/api.ts";

export const STALE_CASES: RouteName[] = ["GET /teams/:team/environments/:environment/cases"];

export const STALE_RUNS: RouteName[] = [
  "GET /teams/:team/environments/:environment/case-runs",
  "GET /teams/:team/environments/:environment/case-runs/:run",
];

/** How often the runs are read while one has not ended, and otherwise. */
export const POLL_MS = { busy: 1000, idle: 10_000 };
