import { randomUUID } from "node:crypto";
import type { Resources } from "../../protocol/runners.ts";
import type { Breaches, Cgroup } from "./cgroup.ts";
import type { Enclosure } from "./description.ts";

const sum = (a: Breaches, b: Breaches): Breaches => ({
  memory: a.memory + b.memory,
  processes: a.processes + b.processes,
});

/** A cgroup with limits, and one below it for each container. */
export class CgroupEnclosure implements Enclosure {
  readonly resources: Resources;
  readonly #cgroup: Cgroup;
  readonly #members = new Set<Cgroup>();
  #ofReleased: Breaches = { memory: 0, processes: 0 };
  #final: Breaches | undefined;

  constructor(parent: Cgroup, resources: Resources) {
    this.resources = resources;
    this.#cgroup = parent.child(randomUUID());
    this.#cgroup.create();
    this.#cgroup.limit(resources);
  }

  admit(container: string): Cgroup {
    // The runtime would create the cgroup again, with no limits.
    if (this.#final) throw new Error("A sandbox cannot start in an enclosure that is closed.");
    const member = this.#cgroup.child(container);
    this.#members.add(member);
    return member;
  }

  /** For a container that has ended. Its counts would go with its cgroup. */
  async release(member: Cgroup): Promise<void> {
    this.#ofReleased = sum(this.#ofReleased, member.breaches);
    this.#members.delete(member);
    await member.remove();
  }

  /** Depending on its version, the kernel counts a breach where the limit is, where the process was, or in both. */
  breaches(): Breaches {
    if (this.#final) return this.#final;
    const above = this.#cgroup.breaches;
    const below = [...this.#members].map((member) => member.breaches).reduce(sum, this.#ofReleased);
    return { memory: Math.max(above.memory, below.memory), processes: Math.max(above.processes, below.processes) };
  }

  async close(): Promise<void> {
    this.#final = this.breaches();
    await this.#cgroup.remove();
  }
}
