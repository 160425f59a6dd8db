import type net from "node:net";
import { pipeline } from "node:stream/promises";
import { coversHost, parseHostRule } from "../../protocol/hosts.ts";
import { limits } from "../../protocol/limits.ts";
import { type Destination, mayReach } from "../egress/addresses.ts";
import type { Network } from "../egress/network.ts";
import { createProxy, type Door, type ProxyPolicy } from "../egress/proxy.ts";
import { guest } from "./description.ts";
import { DIRECT_HOSTS } from "./variables.ts";

/**
 * A sandbox's proxy, and a door for each port of the runner's loopback that the policy and the operator both open.
 * Clients go to loopback directly, so that the sandbox's own servers work. `named` are more rules to take ports from.
 */
export function waysOut(network: Network, policy: ProxyPolicy, named: readonly string[] = []): Record<number, Door> {
  const { addressRule } = network;
  const listed = policy.hosts === "public" ? named : policy.hosts;
  const rules = [...addressRule.allowPrivate, ...listed]
    .flatMap((text) => parseHostRule(text) ?? [])
    .filter(({ host }) => DIRECT_HOSTS.includes(host));
  const isOpen = ({ host, port }: Destination): boolean =>
    (policy.hosts === "public" || coversHost(policy.hosts, host, port)) &&
    (host === "localhost" ? ["127.0.0.1", "::1"] : [host]).some((address) =>
      mayReach({ host, port }, address, addressRule),
    );

  const doors: Record<number, Door> = {};
  for (const port of new Set(rules.flatMap((rule) => rule.port ?? []))) {
    const destination = DIRECT_HOSTS.map((host) => ({ host, port })).find(isOpen);
    if (destination && port !== guest.gatewayPort) doors[port] = forwardTo(network, destination);
  }
  return { ...doors, [guest.proxyPort]: createProxy(network, policy) };
}

function forwardTo(network: Network, destination: Destination): Door {
  const clients = new Set<net.Socket>();
  let isClosed = false;
  async function forward(client: net.Socket): Promise<void> {
    const left = new AbortController();
    clients.add(client);
    client.once("close", () => {
      clients.delete(client);
      left.abort();
    });
    const remote = await network.tunnel(destination, left.signal);
    remote.allowHalfOpen = true;
    await Promise.all([pipeline(client, remote), pipeline(remote, client)]).finally(() => remote.destroy());
  }
  return {
    accept(client) {
      client.on("error", () => client.destroy());
      if (isClosed || clients.size >= limits.proxyConnections) client.destroy();
      else forward(client).catch(() => client.destroy());
    },
    close() {
      isClosed = true;
      for (const client of clients) client.destroy();
    },
  };
}
