import type net from "node:net";
import type { Door } from "../egress/door.ts";
import type { Network } from "../egress/network.ts";
import { Gateway } from "../gateway/gateway.ts";
import { guest, type Launcher, type Sandbox, type SandboxDescription } from "./description.ts";

type Member = { sandbox: Sandbox; gateway: Gateway };

/**
 * The localhost and the ways out that a task's agent, terminals and services have in common. Each has processes of
 * its own, so stopping the agent leaves the others running.
 */
export class SharedNetwork {
  readonly #site: { network: Network; launcher: Launcher };
  readonly #doors: () => Record<number, Door>;
  #newest: Promise<Member | undefined> = Promise.resolve(undefined);

  constructor(site: { network: Network; launcher: Launcher }, doors: () => Record<number, Door>) {
    this.#site = site;
    this.#doors = doors;
  }

  join(description: Omit<SandboxDescription, "doors">): Promise<Member> {
    const launching = this.#newest.then(async (member) => {
      const sandbox = await member?.sandbox.launchBeside(description);
      return member && sandbox ? { sandbox, gateway: member.gateway } : this.#found(description);
    });
    this.#newest = launching.catch(() => undefined);
    return launching;
  }

  async launch(description: Omit<SandboxDescription, "doors">): Promise<Sandbox> {
    return (await this.join(description)).sandbox;
  }

  async ports(): Promise<number[]> {
    return (await this.#newest)?.sandbox.loopback.ports() ?? [];
  }

  async dial(port: number): Promise<net.Socket | undefined> {
    return (await this.#newest)?.sandbox.loopback.dial(port);
  }

  #found(description: SandboxDescription): Member {
    const gateway = new Gateway(this.#site.network);
    const doors = { ...this.#doors(), [guest.gatewayPort]: gateway };
    return { sandbox: this.#site.launcher.launch({ ...description, doors }), gateway };
  }
}
