import fs from "node:fs";
import type net from "node:net";
import type { Door } from "../egress/door.ts";
import type { Sandbox } from "./description.ts";
import { Dialler } from "./dialler.ts";
import { openDoors } from "./doors.ts";
import { listeningPorts } from "./ports.ts";

/** A sandbox's network namespace and its doors. Other sandboxes can join it, and it ends with the last of them. */
export class Loopback {
  /** Resolves once the doors are open. */
  readonly ready: Promise<void>;
  readonly #closed = Promise.withResolvers<void>();
  /** Each one's first process. */
  readonly #members = new Set<Promise<number | undefined>>();
  readonly #doorPorts: number[];
  #dialler: Dialler | undefined;
  /** Keep the namespace, and the user namespace that owns it, at hand when the sandbox that made them has gone. */
  #descriptors: { net: number; user: number } | undefined;

  constructor(firstProcess: Promise<number | undefined>, exited: Promise<unknown>, doors?: Record<number, Door>) {
    this.#doorPorts = Object.keys(doors ?? {}).map(Number);
    this.keepUntil(firstProcess, exited);
    this.ready = firstProcess.then((pid) => {
      if (!pid || !doors || this.#members.size === 0) return undefined;
      this.#descriptors = openNamespaces(pid);
      return openDoors(pid, doors, this.#closed.promise);
    });
    void this.#closed.promise.then(() => {
      for (const door of Object.values(doors ?? {})) door.close();
      this.#dialler?.close();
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

  /** Those on which the sandboxes' own programs listen. */
  async ports(): Promise<number[]> {
    for (const member of this.#members) {
      const ports = await member.then((pid) => (pid ? listeningPorts(pid) : undefined)).catch(() => undefined);
      if (ports) return ports.filter((port) => !this.#doorPorts.includes(port));
    }
    return [];
  }

  /** Connects to one of those, and never to a door. Gives nothing if nothing listens there. */
  async dial(port: number): Promise<net.Socket | undefined> {
    if (!this.namespaces || this.#doorPorts.includes(port)) return undefined;
    if (!this.#dialler?.isOpen) this.#dialler = new Dialler(this.namespaces.net);
    return this.#dialler.dial(port);
  }

  keepUntil(firstProcess: Promise<number | undefined>, exited: Promise<unknown>): void {
    this.#members.add(firstProcess);
    void exited.then(() => {
      this.#members.delete(firstProcess);
      if (this.#members.size > 0) return;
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
