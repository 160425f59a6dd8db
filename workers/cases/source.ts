import type { NewCase } from "../../protocol/cases.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Message } from "../../protocol/messages.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { CaseRow } from "./tables.ts";

export type Source = Pick<Task, "id" | "title" | "shared" | "isUntrusted" | "base" | "directory"> & {
  checks: string[];
  hasRepository: boolean;
  /** Its first message to Codex. */
  opening: Pick<Message, "prompt" | "attachments" | "references"> | undefined;
};

export type Content = Omit<CaseRow, "team" | "id" | "environment" | "revision" | "savedBy" | "createdAt">;

function startOf({ base, hasRepository }: Source): Pick<Content, "branch" | "commit"> {
  if (!hasRepository) return { branch: null, commit: null };
  if (base?.commit) return { branch: base.branch, commit: base.commit };
  const [message, hint] = base
    ? ["This task started in a repository without a commit.", "Push one, and save a task that starts from it."]
    : ["This task has no starting commit yet.", "It has one once a turn has started."];
  throw new SlipwayError("wrong_state", message, hint);
}

function checksOf(source: Source, given: NewCase): string[] {
  const checks = [...new Set(given.checks ?? source.checks)];
  if (checks.length > 0 && checks.length <= limits.checks) return checks;
  const message =
    checks.length > 0
      ? `This task has ${checks.length} checks, and a case can have ${limits.checks}.`
      : "Neither this task nor its environment has a check, and a case needs one to judge it.";
  throw new SlipwayError("invalid_request", message, "Give the case's checks.");
}

/** What a case takes from a task. */
export function contentOf(source: Source, given: NewCase): Content {
  const { id: task, title, directory, opening } = source;
  if (source.isUntrusted)
    throw new SlipwayError(
      "forbidden",
      "This task has code from a fork, which a case would run with the environment's secrets and network.",
      "Once the code is merged, save a task that starts from it.",
    );
  if (!opening)
    throw new SlipwayError("wrong_state", "This task has had no prompt yet.", "Save it once it has had one.");
  const { attachments, references = [] } = opening;
  const content = {
    ...startOf(source),
    name: given.name ?? title,
    prompt: given.prompt ?? opening.prompt,
    checks: checksOf(source, given),
    directory,
    attachments,
    references,
    task,
  };
  if (source.shared || given.sharesPrompt) return content;
  const files = attachments.length > 0 ? `, and so do ${attachments.map(({ name }) => name).join(", ")}` : "";
  throw new SlipwayError(
    "confirmation_needed",
    `This task is private. As a case, its prompt becomes the team's${files}.`,
    "To agree, save it again with sharesPrompt. The task itself stays private.",
  );
}
