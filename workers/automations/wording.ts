import type { Verdict } from "../../protocol/checks.ts";
import type { ErrorCode, Problem } from "../../protocol/errors.ts";
import { paragraphs } from "../../protocol/follow-ups.ts";
import { code, plain } from "../../protocol/markdown.ts";
import type { Reply } from "./asks.ts";

// What Slipway itself says where it was asked, as Markdown.

const VERDICTS: Record<Verdict, string> = {
  passed: "Checks passed.",
  failed: "Checks failed.",
  stale: "The checks ran on other files than these.",
  unverified: "No check has judged these changes.",
};

/** Others can name members, environments, hosts and budgets. */
const HARMLESS: ErrorCode[] = [
  "wrong_state",
  "turn_running",
  "stopped",
  "timed_out",
  "check_failed",
  "confirmation_needed",
];

/** A problem as anybody may read it. */
export function inPublic(problem: Problem): Problem {
  if (HARMLESS.includes(problem.code)) return problem;
  const message = `Slipway could not finish this (${problem.code.replaceAll("_", " ")}).`;
  return { ...problem, message, hint: "Members find the cause in the automation's history." };
}

function fateOf({ pull, branch }: NonNullable<(Reply & { type: "ended" })["changes"]>): string {
  if (pull) return `The changes are in [pull request #${pull.number}](${pull.url}).`;
  return branch
    ? `The changes are on the branch ${code(branch)}.`
    : "The changes are in the task, and were not pushed.";
}

export function waitingText(until: number): string {
  const time = new Date(until).toISOString().slice(0, 16).replace("T", " ");
  return `The daily limit of runs is used up. This one waits until ${time} UTC at least.`;
}

export const startedText = ({ link, isReview }: Reply & { type: "started" }): string =>
  `${isReview ? "Reviewing" : "Working on"} this in [a task](${link}).`;

/** Slipway's own word on how a run ended, which follows the model's answer. */
export function endedText({ link, problem, changes }: Reply & { type: "ended" }): string {
  const facts = [changes && `${fateOf(changes)} ${VERDICTS[changes.verdict]}`, link && `[Open the task](${link})`];
  const text = paragraphs(
    problem && `**${plain(problem.message)}** ${plain(problem.hint)}`,
    facts.filter(Boolean).join(" "),
  );
  return text || "The task has been deleted.";
}
