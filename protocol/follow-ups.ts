import type { Check } from "./checks.ts";
import type { CiResult, PullComment } from "./delivery.ts";
import { fenced } from "./markdown.ts";
import type { Finding, ReviewTarget } from "./review.ts";

// The prompts that Slipway writes for people, out of what they are looking at.

const LOG_CHARACTERS = 8000;

export function endOf(log: string): string {
  return log.length > LOG_CHARACTERS ? `[The start is left out.]\n${log.slice(-LOG_CHARACTERS).toWellFormed()}` : log;
}

export const paragraphs = (...parts: (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join("\n\n");

/** `code` is the line as the person saw it, since its number may have changed. */
export type LineComment = { path: string; side: "old" | "new"; line: number; code: string; text: string };

export function commentsPrompt(comments: LineComment[]): string {
  const parts = comments.map(({ path, side, line, code, text }) =>
    paragraphs(`${path}, ${side === "old" ? "removed line" : "line"} ${line}:`, fenced(code), text),
  );
  return paragraphs("Address these comments on your changes.", ...parts);
}

export const priorityOf = ({ priority }: Finding): string => `P${priority ?? "?"}`;

export const placeOfFinding = ({ path, line, lastLine }: Finding): string =>
  `${path}:${line}${lastLine > line ? `-${lastLine}` : ""}`;

export const describeFinding = (finding: Finding): string =>
  `[${priorityOf(finding)}] ${finding.title} (${placeOfFinding(finding)})\n${finding.body}`;

export function findingsPrompt(findings: Finding[]): string {
  return paragraphs("Fix these findings of a review.", ...findings.map(describeFinding));
}

export function failedChecksPrompt(failures: (Check & { log: string })[]): string {
  const parts = failures.map(({ command, exitCode, failedBefore, log }) => {
    const ending = exitCode === null ? "had to be ended" : `ended with status ${exitCode}`;
    const before = failedBefore ? " It also failed before this task." : "";
    return paragraphs(`This check ${ending}.${before}`, fenced(`$ ${command}\n${endOf(log)}`));
  });
  const request = "Slipway ran the checks on a clean copy of your files. Fix what makes them fail; do not weaken them.";
  return paragraphs(request, ...parts);
}

export function ciPrompt({ name, summary }: CiResult): string {
  return paragraphs(
    "A CI job of the pull request failed. Find the cause and fix it.",
    fenced(`${name}\n${endOf(summary)}`),
  );
}

export function pullCommentPrompt({ author, body, path, line }: PullComment): string {
  const place = path ? `, at ${path}${line ? `:${line}` : ""}` : "";
  return paragraphs(`Address this comment by ${author} on the pull request${place}.`, fenced(body));
}

export function mergeBasePrompt(branch: string): string {
  return `Commit your work, fetch origin and merge origin/${branch} into it. Resolve any conflict, and commit the merge.`;
}

export function resolveConflictPrompt(files: string[]): string {
  const request =
    "Others have pushed to this task's branch. Their commits are merged into your files, with conflict markers where Git could set them. Any other file is now theirs, with yours beside it as NAME~this-task, which you must remove. Resolve these files so that both sides' intent is kept:";
  return `${request}\n- ${files.join("\n- ")}`;
}

export function reviewPrompt(target: ReviewTarget): string {
  switch (target.kind) {
    case "base":
      return paragraphs(`Review the changes against ${target.branch}.`, target.focus);
    case "uncommitted":
      return "Review the uncommitted changes.";
    case "commit":
      return `Review the commit ${target.commit.slice(0, 12)}.`;
    case "custom":
      return target.instructions;
  }
}
