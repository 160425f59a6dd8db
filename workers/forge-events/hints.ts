import { z } from "zod";
import { Commit } from "../../protocol/values.ts";
import { User } from "../forges/forge.ts";
import { DRAFT } from "../forges/gitea.ts";
import { isAddressed } from "./mentions.ts";

/** Where to look. Who said what is read from the forge itself, so a webhook's secret lets nobody speak for another. */
export type ForgeHint =
  | { type: "comment"; number: number; comment: number }
  /** Gitea does not say which review it is. */
  | { type: "review"; number: number; review: number | undefined; sender: string; at: number }
  | { type: "described"; number: number }
  | { type: "opened"; number: number }
  | { type: "ciFailed"; commit: string };

const Numbered = z.object({ number: z.int() });

export const Envelope = z.object({
  repository: z.object({ full_name: z.string() }),
  installation: z.object({ id: z.number() }).nullish(),
});

/** Events are told apart by their bodies, since no signature covers the header that names them. */
const Hint: z.ZodType<ForgeHint | undefined> = z.union([
  z
    .object({ action: z.literal("created"), issue: Numbered, comment: z.object({ id: z.int(), body: z.string() }) })
    .transform(({ issue: { number }, comment }): ForgeHint | undefined =>
      isAddressed(comment.body) ? { type: "comment", number, comment: comment.id } : undefined,
    ),
  z
    .object({
      action: z.enum(["submitted", "reviewed"]),
      pull_request: Numbered,
      review: z.object({ id: z.int().optional() }),
      sender: User,
    })
    .transform(({ pull_request: { number }, review, sender }): ForgeHint | undefined =>
      sender.isBot ? undefined : { type: "review", number, review: review.id, sender: sender.id, at: Date.now() },
    ),
  z
    .union([
      z.object({ action: z.enum(["opened", "ready_for_review"]), pull_request: Numbered }),
      z.object({
        action: z.literal("edited"),
        pull_request: Numbered,
        changes: z.object({ title: z.object({ from: z.string().regex(DRAFT) }) }),
      }),
    ])
    .transform(({ pull_request: { number } }): ForgeHint => ({ type: "opened", number })),
  z
    .object({
      action: z.literal("completed"),
      check_run: z.object({ conclusion: z.enum(["failure", "timed_out"]), head_sha: Commit }),
    })
    .transform(({ check_run }): ForgeHint => ({ type: "ciFailed", commit: check_run.head_sha })),
  z
    .object({ context: z.string(), state: z.enum(["failure", "error"]), sha: Commit })
    .transform(({ sha }): ForgeHint => ({ type: "ciFailed", commit: sha })),
]);

const Described = z.object({ number: z.int(), body: z.string().refine(isAddressed) });

/** A new pull request can both ask for something and be due for a review. */
const Description = z
  .union([
    z.object({ action: z.literal("opened"), issue: Described }).transform(({ issue }) => issue),
    z.object({ action: z.literal("opened"), pull_request: Described }).transform(({ pull_request }) => pull_request),
  ])
  .transform(({ number }): ForgeHint => ({ type: "described", number }));

export const hintsOf = (event: unknown): ForgeHint[] =>
  [Description, Hint].flatMap((schema) => schema.safeParse(event).data ?? []);
