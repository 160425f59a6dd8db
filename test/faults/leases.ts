import type { Exchange, Onlooker } from "./proxy.ts";

/** `runner` is its token, and `since` is when the edge first answered it under this lease. */
export type SeenLease = { task: string; epoch: number; runner: string; since: number; isHandedBack?: true };

const LEASED = /\/(?:work\/task|tasks)\/(\w+)\/.*[?&]epoch=(\d+)/;

function leaseOf({ path, token }: Exchange): SeenLease | undefined {
  const [, task, epoch] = path.match(LEASED) ?? [];
  return task ? { task, epoch: Number(epoch), runner: token, since: Date.now() } : undefined;
}

/** Learns who holds each task from what passes between the edge and its runners, and catches a stale runner's writes. */
export class LeaseWatch implements Onlooker {
  /** Each task's are in the order of their epochs. */
  readonly seen: SeenLease[] = [];
  /** What the edge took under a lease although it had already answered a later one. */
  readonly staleWrites: string[] = [];
  /** How often a runner tried to write under such a lease. */
  staleTries = 0;

  /** The newest lease of a task that had begun by then. */
  at(task: string, time = Date.now()): SeenLease | undefined {
    return this.seen.findLast((lease) => lease.task === task && lease.since <= time);
  }

  heldBy(runner: string): SeenLease[] {
    return this.seen.filter((lease) => lease.runner === runner && lease === this.at(lease.task));
  }

  onRequest(exchange: Exchange): (status: number | undefined) => void {
    const isStaleWrite = exchange.method === "PUT" && this.#isStale(exchange);
    if (isStaleWrite) this.staleTries += 1;
    return (status) => {
      if (isStaleWrite && status === 200) this.staleWrites.push(exchange.path);
    };
  }

  onMessage(exchange: Exchange, message: string): void {
    const lease = leaseOf(exchange);
    if (!lease) return;
    const isStored = message.startsWith('{"type":"stored"');
    const newest = this.at(lease.task);
    if (this.#isStale(exchange)) {
      this.staleTries += 1;
      if (isStored) this.staleWrites.push(exchange.path);
    } else if (newest?.epoch !== lease.epoch) {
      if (isStored) this.seen.push(lease);
    } else if (message === '{"type":"released","isHandedBack":true}') {
      newest.isHandedBack = true;
    }
  }

  #isStale(exchange: Exchange): boolean {
    const lease = leaseOf(exchange);
    return lease !== undefined && lease.epoch < (this.at(lease.task)?.epoch ?? 0);
  }
}
