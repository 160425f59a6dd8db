import { Gateway } from "../gateway/gateway.ts";
import type { Site } from "../site.ts";
import { guest, type Sandbox, type SandboxDescription } from "./description.ts";
import { waysOut } from "./ways-out.ts";

type Member = { sandbox: Sandbox; gateway: Gateway };

/**
 * The localhost and the ways out that a task's agent and terminals have in common. Each has processes of its own, so
 * stopping the agent leaves a person's terminals running.
 */
export class SharedNetwork {
  onBlocked: (message: string) => void = () => {};
  readonly #site: Site;
  readonly #hosts: string[];
  #newest: Promise<Member | undefined> = Promise.resolve(undefined);

  constructor(site: Site, hosts: string[]) {
    this.#site = site;
    this.#hosts = hosts;
  }

  launch(description: Omit<SandboxDescription, "doors">): Promise<Member> {
    const launching = this.#newest.then(async (member) => {
      const sandbox = await member?.sandbox.launchBeside(description);
      return member && sandbox ? { sandbox, gateway: member.gateway } : this.#found(description);
    });
    this.#newest = launching.catch(() => undefined);
    return launching;
  }

  #found(description: SandboxDescription): Member {
    const { network, launcher } = this.#site;
    const gateway = new Gateway(network);
    const doors = waysOut(network, { hosts: this.#hosts, onBlocked: ({ message }) => this.onBlocked(message) });
    return { sandbox: launcher.launch({ ...description, doors: { ...doors, [guest.gatewayPort]: gateway } }), gateway };
  }
}
