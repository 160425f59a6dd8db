import { z } from "zod";
import type { EnvironmentSpec } from "./environment-spec.ts";
import { Standby } from "./environments.ts";
import type { Problem } from "./errors.ts";
import type { GitSource } from "./extensions.ts";
import type { Lookup } from "./files.ts";
import type { Inspection, Trial } from "./inspection.ts";
import { type Save, type Snapshot, Version } from "./layers.ts";
import type { Provider } from "./models.ts";
import { Profile } from "./runners.ts";
import { Count, Id, ProblemSchema } from "./values.ts";
import type { Provisions } from "./vault.ts";

// The control socket between a runner and its pool. A runner trusts the edge, so only what it sends has a schema.

/** Grows with every change to this socket or to the link that the other side could not follow. */
export const PROTOCOL = 9;

/** A build, with all that a runner needs to make it or, once it has a snapshot, to start sandboxes on that. */
export type BuildOrder = {
  team: string;
  id: string;
  environment: string;
  spec: EnvironmentSpec;
  snapshot?: Snapshot;
  /** Codex is to work out the setup in this one. It is told the names of the setup secrets. */
  preparation?: { setupSecrets: string[] } | undefined;
  /** Its task has code from a fork. The agent's instructions come from this branch of the repository itself. */
  untrusted?: { base: string } | undefined;
};

export const WorkKind = z.enum(["task", "build"]);
export type WorkKind = z.infer<typeof WorkKind>;

/** The runner that had a task last. Unless `isSaved`, it has files that the edge lacks. */
export type Home = { runner: string; isSaved: boolean };

/** A commit to start from, in place of a branch's tip. It is on that branch or, from a fork, under `ref`. */
export type Pin = { commit: string; ref?: string };

export type Work =
  | { kind: "build"; build: BuildOrder }
  | {
      kind: "task";
      build: BuildOrder;
      branch: string | null;
      pin?: Pin;
      home?: Home;
      save?: Save;
      /** In a fork that has no save of its own: the turn of its parent's from which it goes on. */
      forkedAt?: number;
      /** It also takes the edits that followed that turn. */
      takesEdits?: boolean;
    };

/** The right to run one task or build. Only the holder of the newest epoch is heard. */
export type Assignment = Work & { id: string; epoch: number };

/** A published environment, and the model that its next task is expected to use. */
export type Served = { build: BuildOrder; model: string; usedAt: number };

/** A sandbox like that of a person's new private task. */
export type Inspected = {
  team: string;
  person: string;
  served: Served | undefined;
  provisions: Provisions;
  isFresh: boolean;
};

export type Question =
  | { ask: "testModel"; provider: Provider }
  | { ask: "testImages"; provider: Provider; model: string }
  | { ask: "listProviderModels"; provider: Provider }
  /** The recording is stored as a bundle for the while. */
  | { ask: "transcribe"; provider: Provider; model: string; team: string; recording: string }
  | { ask: "describeLocalCodex" }
  | { ask: "readLocalCodex" }
  | { ask: "propose"; build: BuildOrder; repositoryTokens: Record<string, string> }
  /** Answered from the environment's standby. */
  | { ask: "lookUp"; served: Served; lookup: Lookup }
  | ({ ask: "inspect"; inspection: Inspection } & Inspected)
  | { ask: "try"; team: string; trial: Trial }
  /** An outline has only the files that describe plugins. */
  | { ask: "fetchArchive"; team: string; git: GitSource; isOutline: boolean; tokens: Record<string, string> };

export type PoolMessage =
  /** Ends the answer to a hello, behind all that the runner holds and serves. */
  | { type: "welcome" }
  /** The other answer to a hello. Its shape never changes, so that any version can read it. */
  | { type: "refused"; problem: Problem }
  | { type: "assign"; assignment: Assignment }
  | { type: "serve"; served: Served }
  /** The team's configuration or extensions may have changed, and its standbys with them. */
  | { type: "refit"; team: string }
  /** Others are waiting: idle tasks should sleep until `count` places are free. */
  | { type: "makeRoom"; count: number }
  /** Every task should be saved and given back, and turns interrupted after this long. Null calls that off. */
  | { type: "drain"; withinMs: number | null }
  /** Removes the runner's copy of a task, unless a lease from `before` on has used it. Repeated until `erased`. */
  | { type: "erase"; task: string; before: number }
  /** Removes all that the runner keeps for a team that has been deleted. Repeated until `forgotten`. */
  | { type: "forget"; team: string; builds: string[] }
  /** Nothing uses these snapshots any more. A runner that misses this drops them when it needs the room. */
  | { type: "drop"; builds: string[] }
  | { type: "question"; id: string; question: Question };

/** The part of a hello that never changes, so that any version can read it. */
export const Greeting = z.object({
  type: z.literal("hello"),
  protocol: Count.default(0),
  version: Version.default("0.1.0"),
});

/** Tasks that wait for a person do not count against the capacity, so it changes. A runner that is stopping takes no work. */
const Room = z.object({ capacity: Count, isStopping: z.boolean() });

/** What it has ready: standbys, and the builds whose snapshots are on its disk. */
const Stock = z.object({ standbys: z.array(Standby).max(100), snapshots: z.array(Id).max(1000) });

export const RunnerMessage = z.discriminatedUnion("type", [
  Greeting.extend({ profile: Profile, ...Room.shape, ...Stock.shape }),
  Room.extend({ type: z.literal("room") }),
  z.object({ type: z.literal("erased"), task: Id, before: Count }),
  z.object({ type: z.literal("forgotten"), team: Id }),
  /** It has logged an error. */
  z.object({
    type: z.literal("failed"),
    line: z
      .object({ message: z.string().max(200), error: z.string().max(5000), team: Id, task: Id, build: Id })
      .partial()
      .required({ message: true }),
  }),
  Stock.extend({ type: z.literal("stock") }),
  z.object({ type: z.literal("answer"), id: Id, value: z.unknown().optional(), problem: ProblemSchema.optional() }),
]);
export type RunnerMessage = z.infer<typeof RunnerMessage>;
