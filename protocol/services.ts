import { z } from "zod";
import { ServiceName } from "./environment-spec.ts";
import { limits } from "./limits.ts";
import { Port } from "./network.ts";

export const ServiceState = z.object({
  name: ServiceName,
  command: z.string(),
  port: Port.nullable(),
  status: z.enum(["stopped", "starting", "running", "exited"]).describe("`starting` until its port is open."),
  exitCode: z.number().int().nullable(),
});
export type ServiceState = z.infer<typeof ServiceState>;

/** What runs in a task, beside its agent. */
export const Serving = z.object({
  services: z.array(ServiceState).max(limits.services),
  ports: z.array(Port).max(limits.listedPorts).describe("Those on which something listens."),
});
export type Serving = z.infer<typeof Serving>;

export const ServiceLog = z.object({ log: z.string().describe("The end of what it has printed.") });

export type ServiceRequest = { ask: "listServices" } | { ask: "readServiceLog" | "restartService"; service: string };
