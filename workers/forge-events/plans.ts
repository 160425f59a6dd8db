import { SlipwayError } from "../../protocol/errors.ts";
import { paragraphs } from "../../protocol/follow-ups.ts";
import { limits } from "../../protocol/limits.ts";
import { isSameRepository } from "../../protocol/repositories.ts";
import type { Desk, Plan } from "../automations/asks.ts";
import { shortened } from "../automations/prompts.ts";
import { publishedBuild } from "../environments/store.ts";
import type { ForgeIssue, ForgePull } from "../forges/forge.ts";
import { taskObject } from "../objects/names.ts";
import { taskExists } from "../tasks/lookup.ts";
import { isWithin } from "../tasks/machine/automation.ts";
import { isOwn, withoutMark } from "./mentions.ts";
import type { Place } from "./place.ts";

// What work on an issue or a pull request consists of.

export type Scene = Desk & Place;

const DESCRIPTION_CHARACTERS = limits.quotedCharacters / 3;

export const taskNamedBy = ({ branches, isFromFork }: ForgePull): string | undefined =>
  isFromFork ? undefined : /^slipway\/([0-9a-f]{16})$/.exec(branches.head)?.[1];

/** The team's shared task that a pull request came from, if the automation may add to it. */
export async function taskBehind(
  { env, automation: { team, spec } }: Desk,
  pull: ForgePull,
): Promise<string | undefined> {
  const id = taskNamedBy(pull);
  if (!id || spec.delivers === "nothing" || !(await taskExists(env, team, id))) return undefined;
  const { task } = await taskObject(env, team, id).read();
  return isWithin(task, spec) && task.delivery ? id : undefined;
}

/** A number means nothing in another repository. */
async function requireSameRepository({ env, automation: { team, spec }, url }: Scene): Promise<void> {
  const [first] = (await publishedBuild(env, team, spec.environment)).spec.repositories;
  if (isSameRepository(first?.url ?? "", url)) return;
  throw new SlipwayError(
    "wrong_state",
    "Slipway's environment no longer works in this repository.",
    "An admin has to change the automation.",
  );
}

function headOf({ number, state, head: commit, branches, isFromFork }: ForgePull): Plan["head"] {
  if (state === "merged" || state === "closed")
    throw new SlipwayError("wrong_state", `This pull request is ${state}.`, "Ask in an open one, or in an issue.");
  // A fork's branch may be named like any of the repository's own.
  if (isFromFork)
    return {
      branch: `pull/${number}`,
      pin: { commit, ref: `refs/pull/${number}/head` },
      base: branches.base,
      isFromFork,
    };
  return { branch: branches.head, pin: { commit }, base: branches.base, isFromFork };
}

const describe = (number: number, { title, body }: Pick<ForgeIssue, "title" | "body">): string =>
  paragraphs(`#${number}: ${title}`, shortened(body, DESCRIPTION_CHARACTERS));

async function commentsOn({ client, name }: Scene, number: number, isPull: boolean): Promise<string[]> {
  const all = isPull
    ? (await client.comments(name, number)).toSorted((a, b) => a.at - b.at)
    : (await client.discussion(name, number)).map(({ author, body }) => ({
        author: author?.login,
        body,
        path: null,
        line: null,
      }));
  return all.map(({ author, body, path, line }) => {
    const heading = `By ${isOwn(body) ? "Slipway" : author}${path ? `, at ${path}:${line ?? ""}` : ""}:`;
    return `${heading}\n${shortened(withoutMark(body), DESCRIPTION_CHARACTERS)}`;
  });
}

/** As many of the newest as there is room for. */
function newestOf(comments: string[], room: number): string {
  let left = room;
  const firstLeftOut = comments.findLastIndex((comment) => {
    left -= comment.length + 2;
    return left < 0;
  });
  return paragraphs(firstLeftOut >= 0 && "[Earlier comments are left out.]", ...comments.slice(firstLeftOut + 1));
}

export type Wording = { request: string; evidence?: string };

export async function reviewPlan(scene: Scene, pull: ForgePull, { request, evidence }: Wording): Promise<Plan> {
  await requireSameRepository(scene);
  return {
    subject: `review of #${pull.number} at ${pull.head}`,
    title: `Review of #${pull.number}: ${pull.title}`,
    request,
    context: paragraphs(evidence, describe(pull.number, pull)),
    mayPush: false,
    head: headOf(pull),
  };
}

export async function requestPlan(
  scene: Scene,
  number: number,
  issue: Pick<ForgeIssue, "title" | "body">,
  pull: ForgePull | undefined,
  { request, evidence }: Wording,
): Promise<Plan> {
  await requireSameRepository(scene);
  const head = pull && headOf(pull);
  const known = paragraphs(evidence, describe(number, issue));
  const [task, comments] = await Promise.all([
    pull && taskBehind(scene, pull),
    commentsOn(scene, number, pull !== undefined),
  ]);
  return {
    // Once others have pushed to their pull request, an earlier task's files are out of date.
    subject: pull && !task ? `#${number} at ${pull.head}` : `#${number}`,
    title: issue.title,
    request: request || "Do what is needed here.",
    context: paragraphs(known, newestOf(comments, limits.quotedCharacters - known.length - 100)),
    mayPush: !pull?.isFromFork,
    head,
    task,
  };
}
