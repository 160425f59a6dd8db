import type { Duplex } from "node:stream";
import type { HostTraffic } from "../../protocol/network.ts";
import type { Supply } from "../values/supply.ts";
import type { Destination } from "./addresses.ts";
import { type Refusal, refusalFor } from "./forward.ts";
import type { Network } from "./network.ts";
import type { Policy } from "./policy.ts";
import { type Access, Blocked, judge } from "./policy.ts";

/** Both may be others by the next call, as when a task takes a standby over. */
export type GateOwner = { supply(): Supply; judge(destination: Destination): Access | Blocked };

/** Where all of one sandbox's traffic is decided and counted. */
export class Gate {
  readonly network: Network;
  readonly #owner: GateOwner;

  constructor(network: Network, owner: GateOwner) {
    this.network = network;
    this.#owner = owner;
  }

  /** Under an environment's own policy, and what its supply adds. */
  static under(network: Network, { mode, hosts }: Omit<Policy, "secrets">, supply: () => Supply): Gate {
    return new Gate(network, {
      supply,
      judge(destination) {
        const { grantedHosts, networkSecrets: secrets } = supply().provisions;
        return judge({ mode, hosts: [...hosts, ...grantedHosts], secrets }, destination);
      },
    });
  }

  judge(destination: Destination): Access | Blocked {
    return this.#owner.judge(destination);
  }

  admit(destination: Destination): Access {
    const access = this.judge(destination);
    if (access instanceof Blocked) throw access;
    return access;
  }

  note(destination: Destination, traffic: Partial<HostTraffic>): void {
    const nothing = { requests: 0, blocked: 0, reason: null, bytes: 0, secrets: [] };
    this.#owner.supply().note({ ...nothing, ...destination, ...traffic, lastAt: Date.now() });
  }

  /** What to tell the client of a failure. One that a rule caused is told to the task too. */
  refusal(error: unknown, destination: Destination): Refusal {
    const refusal = refusalFor(error, destination);
    if (error instanceof Blocked) {
      this.note(destination, { blocked: 1, reason: error.blocked.reason });
      this.#owner.supply().onBlocked(error.blocked, refusal[1]);
    }
    return refusal;
  }

  /** Ends a lasting connection as soon as it would no longer be made as it was. */
  holdTo(access: Access, destination: Destination, client: Duplex): void {
    const stop = this.#owner.supply().watch(() => {
      if (JSON.stringify(this.judge(destination)) !== JSON.stringify(access)) client.destroy();
    });
    if (client.destroyed) stop();
    client.once("close", stop);
  }
}
