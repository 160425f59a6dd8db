import { z } from "zod";
import { type CiResult, Link, type Pull, type PullComment } from "../../protocol/delivery.ts";
import type { ForgeRepository } from "../../protocol/forges.ts";

/** `handle` is whatever the forge needs to change it, besides its number. */
export type ForgePull = Pull & { title: string; body: string; head: string; handle: string };

export type PullText = { title: string; body: string; isDraft: boolean };

/** All that Slipway asks of a forge. A repository is named `owner/name`. */
export type ForgeClient = {
  account(): Promise<string>;
  repositories(): Promise<ForgeRepository[]>;
  branches(repository: string): Promise<string[]>;
  /** The open one from this branch. */
  findPull(repository: string, branch: string): Promise<ForgePull | undefined>;
  readPull(repository: string, number: number): Promise<ForgePull>;
  createPull(repository: string, text: PullText, branches: { head: string; base: string }): Promise<ForgePull>;
  updatePull(repository: string, pull: ForgePull, text: PullText): Promise<ForgePull>;
  ci(repository: string, commit: string, withLogs: boolean): Promise<CiResult[]>;
  comments(repository: string, number: number): Promise<PullComment[]>;
};

// The shapes that Gitea has taken over from GitHub.

export const Account = z.object({ login: z.string() });

export const Repository = z
  .object({ full_name: z.string(), clone_url: z.string(), private: z.boolean() })
  .transform((each): ForgeRepository => ({ name: each.full_name, url: each.clone_url, isPrivate: each.private }));

export const BranchNames = z.array(z.object({ name: z.string() }).transform(({ name }) => name));

export const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? "");

export const OptionalLink = Link.nullable().catch(null);

export const PullAnswer = z.object({
  number: z.number(),
  html_url: Link,
  state: z.string(),
  merged_at: z.string().nullish(),
  title: z.string(),
  body: Text,
  head: z.object({ ref: z.string(), sha: z.string() }),
});

export function pullOf(answer: z.infer<typeof PullAnswer>, isDraft: boolean, handle = ""): ForgePull {
  const { number, html_url: url, title, body, head } = answer;
  const [open, ended] = [isDraft ? "draft" : "open", answer.merged_at ? "merged" : "closed"] as const;
  return { number, url, state: answer.state === "open" ? open : ended, title, body, head: head.sha, handle };
}

export const CommentAnswer = z.object({
  user: Account.nullish(),
  body: Text,
  html_url: OptionalLink,
  created_at: z.string().nullish(),
  submitted_at: z.string().nullish(),
  path: z.string().nullish(),
  state: z.string().nullish(),
});

const VERDICTS: Record<string, PullComment["verdict"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changesRequested",
  REQUEST_CHANGES: "changesRequested",
};

/** Nothing for a review that is unsent, or only holds comments on lines. */
export function commentOf(answer: z.infer<typeof CommentAnswer>, line: number | null = null): PullComment[] {
  const { user, body, html_url: url, path = null, state } = answer;
  const verdict = VERDICTS[state ?? ""] ?? null;
  if (state === "PENDING" || (!body && !verdict)) return [];
  const at = Date.parse(answer.submitted_at ?? answer.created_at ?? "") || 0;
  return [{ author: user?.login ?? "", body, url, at, path, line, verdict }];
}

const CI_STATES: Record<string, CiResult["state"]> = {
  success: "passed",
  pending: "pending",
  neutral: "skipped",
  skipped: "skipped",
};

/** What is not known to be good is a failure. */
export const ciStateOf = (word: string): CiResult["state"] => CI_STATES[word] ?? "failed";

export const StatusAnswer = z.object({ context: z.string(), description: Text, target_url: OptionalLink });

export function statusOf({ context, description, target_url }: z.infer<typeof StatusAnswer>, state: string): CiResult {
  return { name: context, state: ciStateOf(state), url: target_url, summary: description };
}
