import ipaddr from "ipaddr.js";
import { coversHost, parseHostRule } from "../../protocol/hosts.ts";

/** A host in the canonical spelling of `parseHostRule`, and a port. */
export type Destination = { host: string; port: number };

/** Which addresses a connection may use: public ones, also those that the operator has opened, or any at all. */
export type Reach = "public" | "opened" | "any";

export type AddressRule = {
  /** The operator's `HOST[:PORT]` rules. */
  allowPrivate: readonly string[];
  /** Ports of this machine that stay closed even where a rule covers them. */
  closedPorts?: readonly number[];
};

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR("2000::/3");

export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.parse(address);
  if (parsed.range() !== "unicast") return false;
  return parsed instanceof ipaddr.IPv4 || parsed.match(GLOBAL_IPV6);
}

/** Whether a name or an address means the machine that connects to it. */
export function isLoopback(host: string): boolean {
  if (!ipaddr.isValid(host)) return host === "localhost" || host.endsWith(".localhost");
  return ["loopback", "unspecified"].includes(ipaddr.process(host).range());
}

/** The address rule: may a tenant connect to `address`, which `destination` resolved to? */
export function mayReach({ host, port }: Destination, address: string, rule: AddressRule): boolean {
  if (isPublicAddress(address)) return true;
  if (isLoopback(address) && rule.closedPorts?.includes(port)) return false;
  const spellings = [host, parseHostRule(address)?.host ?? address];
  return spellings.some((spelling) => coversHost(rule.allowPrivate, spelling, port));
}

export function destinationOf(url: URL): Destination {
  const defaultPort = url.protocol === "https:" ? 443 : 80;
  return { host: parseHostRule(url.hostname)?.host ?? url.hostname, port: url.port ? Number(url.port) : defaultPort };
}

/** `HOST:PORT`, as CONNECT and the command line take it. */
export function authorityOf({ host, port }: Destination): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}
