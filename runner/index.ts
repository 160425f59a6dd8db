export type { NetworkOptions } from "./egress/network.ts";
export { createRelay } from "./egress/relay.ts";
export type { RunnerOptions } from "./options.ts";
export { spawnRunner } from "./process.ts";
export { diagnose, type Finding } from "./sandbox/diagnose.ts";
