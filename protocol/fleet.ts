import { z } from "zod";
import { type EnvironmentSpec, Standby } from "./environments.ts";
import type { Lookup } from "./files.ts";
import type { Provider } from "./models.ts";
import { Count, Id, ProblemSchema } from "./values.ts";

// The control socket between a runner and its pool. A runner trusts the edge, so only what it sends has a schema.

export const Runner = z.object({ id: Id, name: z.string(), connected: z.boolean() });
export type Runner = z.infer<typeof Runner>;

export const Enrolment = z.object({ id: Id, team: Id, token: z.string() });
export type Enrolment = z.infer<typeof Enrolment>;

/** A build, with all that a runner needs to make it or to start sandboxes on its snapshot. */
export type BuildOrder = { id: string; environment: string; spec: EnvironmentSpec };

export const WorkKind = z.enum(["task", "build"]);
export type WorkKind = z.infer<typeof WorkKind>;

export type Work = { kind: "build"; build: BuildOrder } | { kind: "task"; build: BuildOrder; branch: string | null };

/** The right to run one task or build. Only the holder of the newest epoch is heard. */
export type Assignment = Work & { id: string; epoch: number };

/** A published environment, and the model that its next task is expected to use. */
export type Served = { build: BuildOrder; model: string; usedAt: number };

export type Question =
  | { ask: "testModel"; provider: Provider }
  | { ask: "describeLocalCodex" }
  | { ask: "readLocalCodex" }
  /** Answered from the environment's standby. */
  | { ask: "lookUp"; environment: string; lookup: Lookup }
  /** Gives task `to` what it needs to go on from a turn of task `from`. */
  | { ask: "fork"; from: string; turn: number; to: string };

export type PoolMessage =
  | { type: "assign"; assignment: Assignment }
  | { type: "serve"; served: Served }
  /** Others are waiting: idle tasks should sleep until `count` places are free. */
  | { type: "makeRoom"; count: number }
  /** Removes all that the runner has of a deleted task. Repeated until it answers `erased`. */
  | { type: "erase"; task: string }
  | { type: "question"; id: string; question: Question };

export const RunnerMessage = z.discriminatedUnion("type", [
  z.object({ type: z.literal("hello"), capacity: Count }),
  /** Tasks that wait for a person do not count against the capacity, so it changes. */
  z.object({ type: z.literal("capacity"), capacity: Count }),
  z.object({ type: z.literal("erased"), task: Id }),
  z.object({ type: z.literal("standbys"), standbys: z.array(Standby).max(100) }),
  z.object({ type: z.literal("answer"), id: Id, value: z.unknown().optional(), problem: ProblemSchema.optional() }),
]);
export type RunnerMessage = z.infer<typeof RunnerMessage>;
