import fs from "node:fs";
import type { Door } from "../egress/proxy.ts";
import { openDoors } from "./doors.ts";

/** A sandbox's network namespace and its doors. Other sandboxes can join it, and it ends with the last of them. */
export class Loopback {
  /** Resolves once the doors are open. */
  readonly ready: Promise<void>;
  readonly #closed = Promise.withResolvers<void>();
  #members = 0;
  /** Keeps the namespace at hand when the sandbox that made it has gone. */
  #descriptor: number | undefined;

  constructor(firstProcess: Promise<number | undefined>, exited: Promise<unknown>, doors?: Record<number, Door>) {
    this.keepUntil(exited);
    this.ready = firstProcess.then((pid) => {
      if (!pid || !doors || this.#members === 0) return undefined;
      this.#descriptor = fs.openSync(`/proc/${pid}/ns/net`, "r");
      return openDoors(pid, doors, this.#closed.promise);
    });
    void this.#closed.promise.then(() => {
      for (const door of Object.values(doors ?? {})) door.close();
    });
  }

  /** The file that names the namespace, while there is one to join. */
  get namespace(): string | undefined {
    return this.#descriptor === undefined ? undefined : `/proc/${process.pid}/fd/${this.#descriptor}`;
  }

  keepUntil(exited: Promise<unknown>): void {
    this.#members += 1;
    void exited.then(() => {
      this.#members -= 1;
      if (this.#members > 0) return;
      if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
      this.#descriptor = undefined;
      this.#closed.resolve();
    });
  }
}
