import type { Phase } from "./machine.ts";

/** An object's claim on a runner. Each new claim has a higher epoch, and frames under an older one are not heard. */
export type Lease = {
  epoch: number;
  status: "none" | "requested" | "held";
  /** The newest of the runner's frames whose effects are in storage. */
  stored: number;
  /** When the runner was first found missing during active work. */
  missingSince: number | null;
};

export const NO_LEASE: Lease = { epoch: 0, status: "none", stored: 0, missingSince: null };

/** The lease that work in this phase needs. A held lease ends only when its runner offers it back. */
export function leaseFor(lease: Lease, phase: Phase): Lease {
  if (phase !== "rest" && lease.status === "none") return { ...NO_LEASE, epoch: lease.epoch + 1, status: "requested" };
  if (phase === "rest" && lease.status === "requested") return { ...lease, status: "none" };
  if (phase === "rest" && lease.missingSince !== null) return { ...lease, missingSince: null };
  return lease;
}
