import type { Resources } from "../../protocol/runners.ts";

/** What the runner may use of its machine. */
export type Machine = Pick<Resources, "memoryMib" | "cpus">;

/** The most that an environment may ask for, and what one gets that asks for nothing. */
export function allowances(
  machine: Machine,
  chosen: Partial<Resources> = {},
): { ceilings: Resources; defaults: Resources } {
  const ceilings = {
    memoryMib: chosen.memoryMib ?? Math.max(128, Math.floor(machine.memoryMib / 2)),
    cpus: chosen.cpus ?? Math.max(0.1, machine.cpus),
    processes: chosen.processes ?? 8192,
    diskMib: chosen.diskMib ?? 50 * 1024,
  };
  const defaults = {
    memoryMib: Math.min(4096, ceilings.memoryMib),
    cpus: Math.min(2, ceilings.cpus),
    processes: Math.min(2048, ceilings.processes),
    diskMib: Math.min(20 * 1024, ceilings.diskMib),
  };
  return { ceilings, defaults };
}
