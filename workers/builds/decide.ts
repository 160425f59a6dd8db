import type { Build } from "../../protocol/environments.ts";
import type { Problem } from "../../protocol/errors.ts";
import type { BuildOrder } from "../../protocol/fleet.ts";
import { runnerLost } from "../../protocol/problems.ts";
import type { ModelChoice } from "../../protocol/settings.ts";
import type { Decision, Facts, Machine, WorkEvent } from "../work/machine.ts";

export type BuildState = { build: Build; order: BuildOrder; runner: string | null; models: ModelChoice[] };

function decide(state: BuildState, event: WorkEvent, { now }: Facts): Decision<BuildState> {
  const { build } = state;
  if (build.endedAt !== null) return { state };
  const end = (
    problem: Problem | null,
    left?: Pick<Build, "base" | "snapshot">,
    models: ModelChoice[] = [],
  ): Decision<BuildState> => ({
    state: {
      ...state,
      models,
      build: { ...build, ...left, status: problem ? "failed" : "succeeded", problem, endedAt: now },
    },
  });

  switch (event.type) {
    case "waiting":
      return {
        state,
        entries: [{ id: `waiting-${now}`, turn: 0, text: `Waiting. ${event.reason}\n`, body: { kind: "log" } }],
      };
    case "runnerJoined":
      return build.status === "queued"
        ? { state: { ...state, runner: event.runner, build: { ...build, status: "running" } } }
        : { state };
    case "runnerLost":
      return end(runnerLost);
    case "refused":
      return end(event.problem);
    case "buildEnded":
      return end(event.problem, { base: event.base, snapshot: event.snapshot }, event.models);
    default:
      return { state };
  }
}

const PHASES = { queued: "waiting", running: "active", succeeded: "rest", failed: "rest" } as const;

export const buildMachine: Machine<BuildState, never, Build> = {
  decide,
  head: ({ build }) => build,
  published: ({ build }) => build,
  phase: ({ build }) => PHASES[build.status],
  deadline: () => null,
  work: ({ order }) => ({ work: { kind: "build", build: order } }),
};
