import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { PassThrough } from "node:stream";
import { Program } from "./processes.ts";

/** Takes a network's name, and removes all of it once its input closes, as that does however the test ends. */
const KEEPER = `
  cat
  for host in /run/netns/"$1"-*; do
    ip link delete "\${host##*/}"
    ip netns delete "\${host##*/}"
  done
  ip link delete "$1"
`;

function ip(...lines: string[]): string {
  return execFileSync("ip", ["-batch", "-"], { input: lines.join("\n"), encoding: "utf8" });
}

/** The start of a /24 to which this machine has no route but the default one. */
function freeSubnet(): string {
  const first = randomInt(256);
  const subnets = Array.from({ length: 256 }, (_, step) => `10.214.${(first + step) % 256}`);
  const isRouted = (subnet: string): boolean =>
    /^(?!default)\S/m.test(ip(`route show match ${subnet}.0/24`, `route show root ${subnet}.0/24`));
  const free = subnets.find((subnet) => !isRouted(subnet));
  if (!free) throw new Error("The test's hosts need a /24 in 10.214.0.0/16, and this machine routes all of that.");
  return free;
}

/** A network namespace. It has no route beyond its network. */
export type Host = {
  name: string;
  address: string;
  /** Runs the command after it there. `ip netns exec` would also hide the cgroups that a runner needs. */
  prefix: string[];
};

/** Hosts on a bridge. It needs root, iproute2 and nftables. */
export class HostNetwork {
  readonly #subnet = freeSubnet();
  readonly #name = `slipway${this.#subnet.split(".").at(-1)}`;
  readonly #lifeline = new PassThrough();
  readonly #keeper: Program;
  #hosts = 0;

  /** This machine's own address on the bridge, for the test's servers to listen on. */
  readonly address = `${this.#subnet}.1`;

  constructor() {
    const name = this.#name;
    // A bridge that has no hardware address of its own takes a new one as hosts join.
    ip(`link add ${name} address 02:00:00:00:00:01 type bridge`);
    this.#keeper = new Program("sh", ["-c", KEEPER, "keeper", name], { input: this.#lifeline, detached: true });
    ip(`address add ${this.address}/24 dev ${name}`, `link set ${name} up`);
  }

  addHost(): Host {
    this.#hosts += 1;
    const [name, address] = [`${this.#name}-${this.#hosts}`, `${this.#subnet}.${this.#hosts + 1}`];
    ip(
      `netns add ${name}`,
      `link add ${name} type veth peer name eth0 netns ${name}`,
      `link set ${name} master ${this.#name} up`,
    );
    const input = `address add ${address}/24 dev eth0\nlink set eth0 up\nlink set lo up`;
    execFileSync("ip", ["-netns", name, "-batch", "-"], { input });
    return { name, address, prefix: ["nsenter", `--net=/run/netns/${name}`] };
  }

  /** Drops every packet between two hosts without a word to either, and gives what heals that. */
  partition(one: Host, other: Host): () => void {
    const sides = [
      { here: one, there: other },
      { here: other, there: one },
    ].map(({ here, there }) => ({
      table: `ip from-${there.name}`,
      rule: `ip saddr ${there.address} drop`,
      nft: (command: string) =>
        execFileSync("ip", ["netns", "exec", here.name, "nft", "--file", "-"], { input: command }),
    }));
    for (const { table, rule, nft } of sides)
      nft(`table ${table} {\nchain input {\ntype filter hook input priority 0; ${rule}\n}\n}\n`);
    return () => {
      for (const { table, nft } of sides) nft(`delete table ${table}\n`);
    };
  }

  /** End all that uses the network first: afterwards its addresses lead to the default route. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#lifeline.end();
    await this.#keeper.outcome;
  }
}
