import type { Check, Verdict } from "../../protocol/checks.ts";
import { code, fenced } from "../../protocol/markdown.ts";
import { verdictOf } from "../../protocol/verdict.ts";
import { took } from "../tasks/transcript-entries.ts";

const [START, END] = ["<!-- slipway -->", "<!-- /slipway -->"];

const VERDICTS: Record<Verdict, string> = {
  passed: "**Checks passed.** Slipway ran them itself, on a clean copy of these files.",
  failed: "**Checks failed.** Slipway ran them itself, on a clean copy of these files.",
  stale: "**Checks are stale.** They ran on other files than these.",
  unverified: "**Unverified.** These files have not been through every check, or there is none.",
};

export type Evidence = { goal: string; checks: Check[]; withRole: string[]; by: string; link: string };

/** Within a code span nothing mentions a person or closes an issue. */
const quote = (text: string): string => code(text.replace(/\s+/g, " ").slice(0, 200).toWellFormed());

function receipt({ command, status, exitCode, durationMs, tree, failedBefore }: Check): string {
  const facts = [
    exitCode !== null && `exit ${exitCode}`,
    durationMs !== null && took(durationMs),
    tree && `tree ${code(tree.slice(0, 12))}`,
    failedBefore !== undefined && (failedBefore ? "also failed before the task" : "passed before the task"),
  ];
  return `- ${quote(command)}: ${[status, ...facts].filter(Boolean).join(", ")}`;
}

/** Slipway's part of a pull request's description. Nothing in it is the model's word. */
export function describe({ goal, checks, withRole, by, link }: Evidence): string {
  const parts = [
    goal.trim() && `### Goal\n\n${fenced(goal)}`,
    `### Checks\n\n${VERDICTS[verdictOf(checks)]}`,
    checks.map(receipt).join("\n"),
    withRole.length > 0 &&
      `It changes tests or check configuration: ${withRole.slice(0, 20).map(quote).join(", ")}${withRole.length > 20 ? " and more" : ""}.`,
    `Delivered by ${quote(by)} from [this task](${link}).`,
  ];
  return [START, ...parts.filter(Boolean), END].join("\n\n");
}

/** What people have written around Slipway's part stays. */
export function withDescription(body: string, description: string): string {
  const [start, end] = [body.indexOf(START), body.lastIndexOf(END)];
  if (start < 0 || end < start) return [body.trim(), description].filter(Boolean).join("\n\n");
  return body.slice(0, start) + description + body.slice(end + END.length);
}
