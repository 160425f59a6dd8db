import { paragraphs, placeOfFinding, priorityOf } from "../../protocol/follow-ups.ts";
import { limits } from "../../protocol/limits.ts";
import { code, plain } from "../../protocol/markdown.ts";
import type { Finding } from "../../protocol/review.ts";
import type { Reply } from "../automations/asks.ts";
import type { Hunk, NewReview } from "../forges/forge.ts";
import { withoutMentions } from "./mentions.ts";

const NO_PROOF =
  "Only P0 and P1 findings are posted, and a review can miss things: silence is no proof that the change is right.";

const UNTRUSTED =
  "It comes from a fork, so it was read without secrets or a network, under the base branch's AGENTS.md.";

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A forge takes a comment only on a line that its diff shows. */
function lineOf({ path, line, lastLine }: Finding, hunks: Hunk[]): number | undefined {
  const hunk = hunks.find((each) => each.path === path && each.first <= Math.max(line, lastLine) && line <= each.last);
  return hunk && Math.max(line, hunk.first);
}

function textOf(finding: Finding, place = ""): string {
  return withoutMentions(paragraphs(`**[${priorityOf(finding)}] ${plain(finding.title)}**${place}`, finding.body));
}

/** The findings that have no line in `hunks` go into its own text. */
export function reviewOf(
  { link, commit, summary, findings, isUntrusted }: Reply & { type: "reviewed" },
  hunks: Hunk[],
): NewReview {
  const grave = findings.filter(({ priority }) => priority !== null && priority <= 1);
  const comments = grave.flatMap((finding) => {
    const line = lineOf(finding, hunks);
    return line ? { path: finding.path, line, body: textOf(finding) } : [];
  });
  let room: number = limits.answerCharacters - summary.length;
  const elsewhere = grave
    .filter((finding) => !lineOf(finding, hunks))
    .map((finding) => textOf(finding, ` at ${code(placeOfFinding(finding))}`))
    .filter((text) => {
      room -= text.length;
      return room >= 0;
    });
  const unposted = findings.length - comments.length - elsewhere.length;
  const unranked = findings.filter(({ priority }) => priority === null).length;
  const found = grave.length === 0 ? "no P0 or P1 finding" : counted(grave.length, "P0 or P1 finding");
  const body = paragraphs(
    `Slipway reviewed ${commit.slice(0, 12)} and has ${found}${unranked > 0 ? `, and ${unranked} without a priority` : ""}. ${isUntrusted ? UNTRUSTED : ""}`.trim(),
    withoutMentions(summary),
    ...elsewhere,
    `${NO_PROOF} [The task](${link}) has the whole review${unposted > 0 ? `, with ${counted(unposted, "more finding")}` : ""}.`,
  );
  return { commit, body, comments };
}
