import { z } from "zod";
import { Changes } from "./changes.ts";
import { Base } from "./environments.ts";
import { Append, NewEntry } from "./journal.ts";
import type { ModelAccess } from "./models.ts";
import { Check, TurnStatus, Usage } from "./tasks.ts";
import { Count, type Person, ProblemSchema } from "./values.ts";

// The socket between a runner and one task or build that it holds.

export const TurnResult = z.object({
  status: TurnStatus.exclude(["running"]),
  problem: ProblemSchema.nullable(),
  usage: Usage.nullable(),
  checks: z.array(Check),
  /** Null when no checkpoint could be compared. */
  changes: z.object({ turn: Changes.nullable(), task: Changes.nullable() }).nullable(),
});
export type TurnResult = z.infer<typeof TurnResult>;

export const Report = z.discriminatedUnion("type", [
  z.object({ type: z.literal("put"), entry: NewEntry }),
  Append,
  z.object({ type: z.literal("turnStarted"), turn: Count, base: Base }),
  z.object({ type: z.literal("turnEnded"), turn: Count, result: TurnResult }),
  z.object({ type: z.literal("buildEnded"), base: Base.nullable(), problem: ProblemSchema.nullable() }),
]);
export type Report = z.infer<typeof Report>;

/** A report that changes the task or build itself, not only its journal. */
export type Milestone = Exclude<Report, { type: "put" | "append" }>;

export const LinkFrame = z.discriminatedUnion("type", [
  /** Numbered from 1 within a lease, and sent again until the edge has stored it. */
  z.object({ type: z.literal("reports"), number: Count, reports: z.array(Report) }),
  /** The runner has nothing to do and offers the lease back. */
  z.object({ type: z.literal("idle") }),
]);
export type LinkFrame = z.infer<typeof LinkFrame>;

export type TurnOrder = { number: number; prompt: string; author: Person; stop: boolean; model: ModelAccess };

/** What should be running now. The edge repeats it on every change and connection; the runner makes it so. */
export type Orders = { turn: TurnOrder | null };

export type LinkMessage =
  { type: "stored"; through: number } | { type: "orders"; orders: Orders } | { type: "released" };
