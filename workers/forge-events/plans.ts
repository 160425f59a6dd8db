import { SlipwayError } from "../../protocol/errors.ts";
import { paragraphs } from "../../protocol/follow-ups.ts";
import { limits } from "../../protocol/limits.ts";
import { bareUrl } from "../../protocol/repositories.ts";
import type { Desk, Plan } from "../automations/asks.ts";
import { shortened } from "../automations/prompts.ts";
import { publishedBuild } from "../environments/store.ts";
import type { ForgeIssue, ForgePull } from "../forges/forge.ts";
import { taskObject } from "../objects/names.ts";
import { taskExists } from "../tasks/lookup.ts";
import { isOwn } from "./mentions.ts";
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
  return task.shared && task.environment === spec.environment && task.delivery ? id : undefined;
}

/** A number means nothing in another repository. */
async function requireSameRepository({ env, automation: { team, spec }, url }: Scene): Promise<void> {
  const [first] = (await publishedBuild(env, team, spec.environment)).spec.repositories;
  if (bareUrl(first?.url ?? "").toLowerCase() === bareUrl(url).toLowerCase()) return;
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

/** As many of the newest comments as there is room for. Slipway's own answers are in its task. */
async function discussionOf({ client, name }: Scene, number: number, room: number): Promise<string> {
  const kept: string[] = [];
  let left = room;
  for (const { author, body } of (await client.discussion(name, number)).toReversed()) {
    if (isOwn(body)) continue;
    const comment = `Comment by ${author?.login}:\n${shortened(body, DESCRIPTION_CHARACTERS)}`;
    left -= comment.length + 2;
    if (left < 0) return paragraphs("[Earlier comments are left out.]", ...kept);
    kept.unshift(comment);
  }
  return paragraphs(...kept);
}

export async function reviewPlan(scene: Scene, pull: ForgePull, focus: string): Promise<Plan> {
  await requireSameRepository(scene);
  return {
    subject: `review of #${pull.number} at ${pull.head}`,
    title: `Review of #${pull.number}: ${pull.title}`,
    request: focus,
    context: describe(pull.number, pull),
    mayPush: false,
    head: headOf(pull),
  };
}

export type Wording = { request: string; evidence?: string };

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
  const [task, discussion] = await Promise.all([
    pull && taskBehind(scene, pull),
    discussionOf(scene, number, limits.quotedCharacters - known.length - 100),
  ]);
  return {
    // Once others have pushed to their pull request, an earlier task's files are out of date.
    subject: pull && !task ? `#${number} at ${pull.head}` : `#${number}`,
    title: issue.title,
    request: request || "Do what is needed here.",
    context: paragraphs(known, discussion),
    mayPush: !pull?.isFromFork,
    head,
    task,
  };
}
