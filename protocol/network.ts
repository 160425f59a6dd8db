import { z } from "zod";
import { parseHostPattern } from "./hosts.ts";
import { limits } from "./limits.ts";
import { Count, Time } from "./values.ts";

export const NetworkMode = z
  .enum(["off", "registries", "hosts", "public"])
  .describe("Nothing; downloads from package registries, and the allowed hosts; those hosts alone; every public host.");
export type NetworkMode = z.infer<typeof NetworkMode>;

export const HostPattern = z
  .string()
  .trim()
  .max(300)
  .refine(parseHostPattern, "must be HOST or HOST:PORT, such as packages.example.com or *.example.com");

export const Port = z.number().int().min(1).max(65_535);

const Address = z.object({ host: z.string().max(253), port: Port });

/** `unlisted` and `method` are cured by allowing the host, `off` by another policy, and `private` by the operator. */
export const BlockedHost = Address.extend({ reason: z.enum(["off", "unlisted", "method", "private"]) });
export type BlockedHost = z.infer<typeof BlockedHost>;

/** What a sandbox has asked of one host. */
export const HostTraffic = Address.extend({
  requests: Count.describe("Those that were passed on. A tunnel that the proxy does not read counts as one."),
  blocked: Count,
  reason: BlockedHost.shape.reason.nullable().describe("Why the newest one was blocked, if it was."),
  bytes: Count.describe("Received."),
  secrets: z.array(z.string().max(200)).max(limits.values).describe("The network secrets that were sent there."),
  lastAt: Time,
});
export type HostTraffic = z.infer<typeof HostTraffic>;

export const NetworkLog = z.array(HostTraffic).max(limits.loggedHosts);

/** One row for each host and port, the most recent first. Past the limit the oldest go, those that reached nothing first. */
export function addTraffic(log: HostTraffic[], more: HostTraffic[]): HostTraffic[] {
  const rows = new Map<string, HostTraffic>();
  for (const row of [...log, ...more]) {
    const key = `${row.host} ${row.port}`;
    const { requests = 0, blocked = 0, bytes = 0, secrets = [], reason = null } = rows.get(key) ?? {};
    rows.set(key, {
      ...row,
      requests: requests + row.requests,
      blocked: blocked + row.blocked,
      bytes: bytes + row.bytes,
      secrets: [...new Set([...secrets, ...row.secrets])].slice(0, limits.values),
      reason: row.requests + row.blocked > 0 ? row.reason : reason,
    });
  }
  const byRecency = (a: HostTraffic, b: HostTraffic): number => b.lastAt - a.lastAt;
  return [...rows.values()]
    .sort((a, b) => Math.sign(b.requests) - Math.sign(a.requests) || byRecency(a, b))
    .slice(0, limits.loggedHosts)
    .sort(byRecency);
}
