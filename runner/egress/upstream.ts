import { unescape as percentDecode } from "node:querystring";
import ipaddr from "ipaddr.js";
import { parseHostRule } from "../../protocol/hosts.ts";
import { type Destination, destinationOf, isLoopback } from "./addresses.ts";
import { ConnectFailure } from "./connect-failure.ts";

/** A proxy that the runner itself must use. `headers` carries its credentials. */
export type Upstream = Destination & { secure: boolean; headers: Record<string, string> };

/** The proxy that the runner's environment names for a destination, if any. */
export function upstreamFor(
  scheme: "http" | "https",
  destination: Destination,
  environment: NodeJS.ProcessEnv,
): Upstream | undefined {
  const setting = (name: string): string => (environment[name] || environment[name.toUpperCase()] || "").trim();
  const address = setting(`${scheme}_proxy`);
  // To a proxy, loopback would mean its own machine.
  if (!address || isLoopback(destination.host)) return undefined;
  const exemptions = setting("no_proxy").split(/[\s,]+/);
  if (exemptions.some((entry) => exempts(entry, destination))) return undefined;

  const url = URL.parse(address.includes("://") ? address : `http://${address}`);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new ConnectFailure("proxy", `the runner's ${scheme.toUpperCase()}_PROXY is not an http or https URL`);
  }
  const credentials = Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString("base64");
  return {
    ...destinationOf(url),
    secure: url.protocol === "https:",
    headers: url.username || url.password ? { "proxy-authorization": `Basic ${credentials}` } : {},
  };
}

function exempts(entry: string, { host, port }: Destination): boolean {
  if (entry === "*") return true;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    const address = ipaddr.isValid(host) ? ipaddr.parse(host) : undefined;
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const rule = parseHostRule(entry.replace(/^\*?\./, ""));
  if (!rule || (rule.port ?? port) !== port) return false;
  return host === rule.host || host.endsWith(`.${rule.host}`);
}
