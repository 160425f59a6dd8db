import { z } from "zod";
import { Runner } from "./runners.ts";
import { Count } from "./values.ts";

export const Capability = z.object({
  name: z.enum(["runner", "model", "containers", "webSearch", "oauth", "connectors"]),
  available: z.boolean(),
  reason: z.string().nullable().describe("Why it is not available."),
});
export type Capability = z.infer<typeof Capability>;

export const Diagnostics = z.object({
  versions: z.object({ slipway: z.string(), codex: z.string(), protocol: Count, schema: z.string() }),
  capabilities: z.array(Capability),
  runners: z.array(Runner),
});
export type Diagnostics = z.infer<typeof Diagnostics>;
