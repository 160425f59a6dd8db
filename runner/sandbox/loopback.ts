import fs from "node:fs";
import type { Door } from "../egress/proxy.ts";
import type { Sandbox } from "./description.ts";
import { openDoors } from "./doors.ts";

/** A sandbox's network namespace and its doors. Other sandboxes can join it, and it ends with the last of them. */
export class Loopback {
  /** Resolves once the doors are open. */
  readonly ready: Promise<void>;
  readonly #closed = Promise.withResolvers<void>();
  #members = 0;
  /** Keep the namespace, and the user namespace that owns it, at hand when the sandbox that made them has gone. */
  #descriptors: { net: number; user: number } | undefined;

  constructor(firstProcess: Promise<number | undefined>, exited: Promise<unknown>, doors?: Record<number, Door>) {
    this.keepUntil(exited);
    this.ready = firstProcess.then((pid) => {
      if (!pid || !doors || this.#members === 0) return undefined;
      this.#descriptors = openNamespaces(pid);
      return openDoors(pid, doors, this.#closed.promise);
    });
    void this.#closed.promise.then(() => {
      for (const door of Object.values(doors ?? {})) door.close();
    });
  }

  /** The files that name the namespaces, while there are some to join. */
  get namespaces(): { net: string; user: string } | undefined {
    const held = `/proc/${process.pid}/fd`;
    return this.#descriptors && { net: `${held}/${this.#descriptors.net}`, user: `${held}/${this.#descriptors.user}` };
  }

  /** Launches another member once the doors are open, unless all have ended by then. */
  async join(launch: () => Sandbox): Promise<Sandbox | undefined> {
    const isOpen = await this.ready.then(() => true).catch(() => false);
    return isOpen && this.#descriptors ? launch() : undefined;
  }

  keepUntil(exited: Promise<unknown>): void {
    this.#members += 1;
    void exited.then(() => {
      this.#members -= 1;
      if (this.#members > 0) return;
      for (const descriptor of Object.values(this.#descriptors ?? {})) fs.closeSync(descriptor);
      this.#descriptors = undefined;
      this.#closed.resolve();
    });
  }
}

function openNamespaces(pid: number): { net: number; user: number } {
  const net = fs.openSync(`/proc/${pid}/ns/net`, "r");
  try {
    return { net, user: fs.openSync(`/proc/${pid}/ns/user`, "r") };
  } catch (error) {
    fs.closeSync(net);
    throw error;
  }
}
