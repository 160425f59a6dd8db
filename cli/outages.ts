import { setTimeout as sleep } from "node:timers/promises";
import { problemOf, SlipwayError } from "../protocol/errors.ts";

/** Long enough for a restart of the edge. */
export const OFFLINE_MS = 30_000;
const PROBE_PAUSE_MS = 1000;

export type OutageOptions = {
  /** Asks over HTTP whether the socket would be granted, because a refused socket does not say why. */
  probe(): Promise<unknown>;
  /** Hears once of each outage that is more than a blink. */
  onOutage?(): void;
  /** What to do if the edge stays away. */
  hint: string;
};

/** Hears of a socket's status, tells of an outage, and calls `fail` when there is no hope of its end. */
export function watchOutages(
  { probe, onOutage, hint }: OutageOptions,
  fail: (error: unknown) => void,
): Disposable & { onStatus(connected: boolean): void } {
  let outage: AbortController | undefined;

  async function probeUntil(signal: AbortSignal): Promise<void> {
    let cause = "Slipway answers, but does not accept a WebSocket.";
    const giveUp = setTimeout(() => fail(new SlipwayError("edge_unreachable", cause, hint)), OFFLINE_MS);
    signal.addEventListener("abort", () => clearTimeout(giveUp));
    for (let attempt = 0; await sleep(PROBE_PAUSE_MS, true, { signal }).catch(() => false); attempt += 1) {
      if (attempt === 0) onOutage?.();
      await probe().catch((error: unknown) => {
        const problem = problemOf(error);
        cause = problem.message;
        if (problem.code === "edge_unreachable" || problem.code === "internal") return;
        fail(SlipwayError.from({ ...problem, message: `Your access has ended. ${problem.message}` }));
      });
    }
  }

  return {
    onStatus(connected) {
      if (connected) {
        outage?.abort();
        outage = undefined;
      } else if (!outage) {
        outage = new AbortController();
        void probeUntil(outage.signal);
      }
    },
    [Symbol.dispose]() {
      // It stays set, so that the socket's own close begins no new one.
      outage ??= new AbortController();
      outage.abort();
    },
  };
}
