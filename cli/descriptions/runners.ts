import type { Runner } from "../../protocol/runners.ts";
import { ago, table } from "../terminal.ts";

export function describeHeld(held: number): string {
  if (held === 0) return "nothing";
  return held === 1 ? "1 task or build" : `${held} tasks or builds`;
}

/** Nothing if all that the runner has is saved at the edge. */
export function lossByRevoking({ name, held }: Runner): string | undefined {
  if (held === 0) return undefined;
  return `${name} holds ${describeHeld(held)}. Running turns and builds are cut off. Each task goes on elsewhere from its last finished turn, without later changes or the ignored files that it wrote since it last slept.`;
}

function lastContact({ connected, lastSeenAt }: Runner): string {
  if (connected) return "now";
  return lastSeenAt === null ? "never" : ago(lastSeenAt);
}

export function runnerTable(runners: Runner[]): string {
  const rows = runners.map((runner) => [
    runner.id,
    runner.name,
    runner.lent ? "lent" : runner.pool,
    runner.status,
    `${runner.held}/${runner.capacity}`,
    runner.profile ? `${runner.profile.launcher} ${runner.profile.architecture}` : "",
    runner.version ?? "",
    lastContact(runner),
    runner.labels.join(", "),
  ]);
  return table([["ID", "NAME", "POOL", "STATUS", "LOAD", "LAUNCHER", "VERSION", "CONTACT", "LABELS"], ...rows]);
}
