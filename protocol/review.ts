import { z } from "zod";
import { CommitTitle } from "./changes.ts";
import { limits } from "./limits.ts";
import { Branch, Count, textWithoutNul } from "./values.ts";

export const ReviewTarget = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("base"),
    branch: Branch,
    focus: textWithoutNul(limits.promptCharacters).optional().describe("What else the reviewer is told."),
  }),
  z.strictObject({ kind: z.literal("uncommitted") }),
  z.strictObject({
    kind: z.literal("commit"),
    commit: z
      .string()
      .trim()
      .regex(/^[0-9a-f]{4,40}$/i, "must be a commit's hash, or its start"),
  }),
  z.strictObject({
    kind: z.literal("custom"),
    instructions: textWithoutNul(limits.promptCharacters).trim().min(1, "is empty"),
  }),
]);
export type ReviewTarget = z.infer<typeof ReviewTarget>;

export const Finding = z.object({
  priority: Count.max(3).nullable().describe("From 0, the gravest. Null if the model gave none."),
  title: z.string().max(500),
  body: z.string().max(limits.findingCharacters + 1),
  path: z.string().max(4096).describe("Spelled as in the changed files."),
  line: Count,
  lastLine: Count,
});
export type Finding = z.infer<typeof Finding>;

export const Findings = z.array(Finding).max(limits.findings);

/** What there is to review in a task's first repository. */
export const Revisions = z.object({ branches: z.array(z.string()), commits: z.array(CommitTitle) });
export type Revisions = z.infer<typeof Revisions>;
