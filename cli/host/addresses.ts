import net from "node:net";
import os from "node:os";

export type Origins = {
  /** Where the runner and the CLI on this machine reach the front. */
  local: string;
  /** What sign-in links start with, where that is not `local`. */
  public: string | undefined;
};

/** Bridges of containers and virtual machines, which no phone can reach. */
const VIRTUAL_INTERFACE = /^(docker|br-|veth|virbr|lxc|lxd|cni|podman|flannel|vmnet|vboxnet)/;

function origin(host: string, port: number): string {
  return new URL(`http://${net.isIPv6(host) ? `[${host}]` : host}:${port}`).origin;
}

function networkAddress(interfaces: NodeJS.Dict<os.NetworkInterfaceInfo[]>): string | undefined {
  const addresses = Object.entries(interfaces)
    .filter(([name]) => !VIRTUAL_INTERFACE.test(name))
    // Ethernet and Wi-Fi come before tunnels.
    .sort(([a], [b]) => Number(/^(e|wl)/.test(b)) - Number(/^(e|wl)/.test(a)))
    .flatMap(([, infos]) => infos ?? []);
  return addresses.find((info) => info.family === "IPv4" && !info.internal && !info.address.startsWith("169.254."))
    ?.address;
}

export function originsOf(
  { host, port, publicUrl }: { host: string; port: number; publicUrl?: string },
  interfaces: () => NodeJS.Dict<os.NetworkInterfaceInfo[]> = os.networkInterfaces,
): Origins {
  if (host !== "0.0.0.0" && host !== "::") return { local: origin(host, port), public: publicUrl };
  const local = origin("127.0.0.1", port);
  if (publicUrl) return { local, public: publicUrl };
  const address = networkAddress(interfaces());
  return { local, public: address && origin(address, port) };
}
