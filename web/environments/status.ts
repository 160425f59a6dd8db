import type { Build, Environment, Standby } from "../../protocol/environments.ts";
import type { Status } from "../ui/status.tsx";

export const BUILD_STATUSES: Record<Build["status"], Status> = {
  queued: { tone: "pending", label: "Waiting for a runner" },
  running: { tone: "active", label: "Building" },
  succeeded: { tone: "good", label: "Succeeded" },
  failed: { tone: "bad", label: "Failed" },
};

const STANDBY_STATUSES: Record<Standby["status"] | "idle", Status> = {
  starting: { tone: "active", label: "App-server starting" },
  ready: { tone: "good", label: "App-server ready" },
  failed: { tone: "bad", label: "App-server failed" },
  idle: { tone: "pending", label: "App-server idle" },
};

export function statusOfStandby({ standby }: Environment): Status {
  return STANDBY_STATUSES[standby?.status ?? "idle"];
}

export function isUnderWay(build: Build | null): boolean {
  return build?.status === "queued" || build?.status === "running";
}

/** Whether tasks, or before the first publish the draft, use the scripted model. */
export function isScripted({ published, draft }: Environment): boolean {
  return (published ?? draft).scriptedModel;
}

export function buildRefusal({ newestBuild }: Environment): string | undefined {
  return isUnderWay(newestBuild) ? `Build ${newestBuild?.number} has not ended yet.` : undefined;
}

export function publishRefusal({ newestBuild: build, published }: Environment): string | undefined {
  if (!build) return "Build the draft before you publish it.";
  if (isUnderWay(build)) return `You can publish build ${build.number} once it succeeds.`;
  if (build.status === "failed") return `Build ${build.number} failed, so it cannot be published.`;
  return build.id === published?.id ? `Build ${build.number} is already published.` : undefined;
}
