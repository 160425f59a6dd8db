import { addTraffic, type BlockedHost, type HostTraffic } from "../../protocol/network.ts";
import { NO_PROVISIONS, type Provisions } from "../../protocol/vault.ts";
import type { ServerFault } from "../extensions/server-door.ts";

const REPORT_MS = 1000;

/** What one task or build gives its sandboxes, and hears from their proxies. A standby has an empty one. */
export class Supply {
  onBlocked: (blocked: BlockedHost, message: string) => void = () => {};
  /** By MCP server: what went wrong with the newest message to it. */
  readonly serverFaults = new Map<string, ServerFault | undefined>();
  readonly #onTraffic: (hosts: HostTraffic[]) => void;
  readonly #watchers = new Set<() => void>();
  #provisions = NO_PROVISIONS;
  #unreported: HostTraffic[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(onTraffic: (hosts: HostTraffic[]) => void = () => {}) {
    this.#onTraffic = onTraffic;
  }

  get provisions(): Provisions {
    return this.#provisions;
  }

  update(provisions: Provisions): void {
    if (JSON.stringify(provisions) === JSON.stringify(this.#provisions)) return;
    this.#provisions = provisions;
    for (const watcher of this.#watchers) watcher();
  }

  /** Hears of every change until the returned function is called. */
  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  note(traffic: HostTraffic): void {
    this.#unreported = addTraffic(this.#unreported, [traffic]);
    this.#timer ??= setTimeout(() => this.flush(), REPORT_MS).unref();
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#unreported.length > 0) this.#onTraffic(this.#unreported.splice(0));
  }
}
