import { SlipwayError } from "../../protocol/errors.ts";
import { paragraphs } from "../../protocol/follow-ups.ts";
import { limits } from "../../protocol/limits.ts";
import { fenced } from "../../protocol/markdown.ts";
import type { ReviewTarget } from "../../protocol/review.ts";
import type { Recorded } from "../tasks/recording.ts";
import { readRepository } from "./revisions.ts";

const [UNKNOWN_REVISION, NOTHING_TO_REVIEW] = [3, 4];

const NEW_FILES = "and `git ls-files --others --exclude-standard` lists the new files, which are part of them";

function subjectOf(target: ReviewTarget, revision: string): string {
  switch (target.kind) {
    case "base":
      return `Review the changes against the branch ${target.branch}. \`git diff ${revision}\` shows them, ${NEW_FILES}.`;
    case "uncommitted":
      return `Review the uncommitted changes. \`git diff ${revision}\` shows them, ${NEW_FILES}.`;
    case "commit":
      return `Review the changes of one commit. \`git show ${revision}\` shows them.`;
    case "custom":
      return target.instructions;
  }
}

/**
 * What Codex's reviewer is asked. Codex's own targets compare with a local branch, which here is the very one that the
 * agent commits to, and they leave it to the model to look for a folder's AGENTS.md.
 */
export async function reviewBrief(
  { workspace, base, now }: Recorded,
  target: ReviewTarget,
  signal: AbortSignal,
): Promise<string> {
  const named = target.kind === "base" ? target.branch : target.kind === "commit" ? target.commit : "";
  const name = target.kind === "base" && named === base.branch ? now.mergeBase || named : named;
  const trusted = workspace.build.untrusted?.base ?? "";
  const { status, stdout } = await readRepository(
    workspace,
    ["review.sh", target.kind, name, String(limits.reviewRuleCharacters), trusted],
    signal,
  );
  if (status === UNKNOWN_REVISION) {
    const subject = target.kind === "base" ? `branch "${named}" that shares history with it` : `commit ${named}`;
    throw new SlipwayError(
      "not_found",
      `The task's repository has no ${subject}.`,
      "Choose another, and review again.",
    );
  }
  if (status === NOTHING_TO_REVIEW)
    throw new SlipwayError("wrong_state", "There are no such changes to review.", "Choose something else to review.");

  const [revision = "", ...files] = stdout.split("\0").slice(0, -1);
  let room: number = limits.reviewRuleCharacters;
  const rules = files.flatMap((file, index) => {
    const text = files[index + 1];
    if (index % 2 === 1 || text === undefined) return [];
    room -= text.length;
    return room >= 0
      ? `${file}:\n${fenced(text)}`
      : `${file}: read it yourself${trusted ? `, as origin/${trusted} has it` : ""}.`;
  });
  const guidance =
    rules.length > 0 ? ["Follow the review rules of the instruction file nearest to each changed file.", ...rules] : [];
  const form = `The repository is ${workspace.repository}. Begin each finding's title with its priority, from [P0] to [P3].`;
  return paragraphs(subjectOf(target, revision), form, ...guidance, target.kind === "base" && target.focus);
}
