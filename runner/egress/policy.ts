import { SlipwayError } from "../../protocol/errors.ts";
import { coversHost, ruleFor } from "../../protocol/hosts.ts";
import type { BlockedHost, NetworkMode } from "../../protocol/network.ts";
import { REGISTRIES } from "../../protocol/registries.ts";
import type { NetworkSecret } from "../../protocol/vault.ts";
import { authorityOf, type Destination, type Reach } from "./addresses.ts";

export type Policy = { mode: NetworkMode; hosts: readonly string[]; secrets: readonly NetworkSecret[] };

/** How a sandbox may talk to one destination. */
export type Access = {
  reach: Reach;
  isDownloadOnly: boolean;
  /** Whether the proxy reads what goes through a tunnel. Unread, it could ask a shared server for any other site. */
  isRead: boolean;
  secrets: NetworkSecret[];
};

const REGISTRY_HOSTS = new Set(Object.values(REGISTRIES).flat());

const allowing = (destination: Destination): string =>
  `An admin can allow it in the web app, or with \`slipway env allow NAME ${ruleFor(destination)}\`.`;

const WORDING: Record<BlockedHost["reason"], (destination: Destination) => [fault: string, hint: string]> = {
  off: () => ["cannot be reached, since this environment's network is off", "An admin can choose another policy."],
  unlisted: (destination) => ["is not among the hosts that this environment allows", allowing(destination)],
  method: (destination) => ["is a package registry, which this environment only downloads from", allowing(destination)],
  private: (destination) => [
    "is a private address, which the operator has not opened",
    `The operator can open it by starting Slipway with \`--allow-private ${authorityOf(destination)}\`.`,
  ],
};

export class Blocked extends SlipwayError {
  readonly blocked: BlockedHost;

  constructor(destination: Destination, reason: BlockedHost["reason"]) {
    const [fault, hint] = WORDING[reason](destination);
    super("address_refused", `${authorityOf(destination)} ${fault}.`, hint);
    this.blocked = { host: destination.host, port: destination.port, reason };
  }
}

/** Decides before any lookup, since a DNS query alone can carry data out. */
export function judge({ mode, hosts, secrets: all }: Policy, { host, port }: Destination): Access | Blocked {
  if (mode === "off") return new Blocked({ host, port }, "off");
  const isListed = coversHost(hosts, host, port);
  const isRegistry = mode !== "hosts" && REGISTRY_HOSTS.has(host) && (port === 80 || port === 443);
  if (mode !== "public" && !isListed && !isRegistry) return new Blocked({ host, port }, "unlisted");
  const secrets = all.filter((secret) => coversHost(secret.hosts, host, port));
  return {
    reach: isListed || isRegistry ? "opened" : "public",
    isDownloadOnly: mode !== "public" && !isListed,
    isRead: mode !== "public" || secrets.length > 0,
    secrets,
  };
}
