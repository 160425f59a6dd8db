import type { PullComment } from "../../protocol/delivery.ts";
import { endOf, paragraphs } from "../../protocol/follow-ups.ts";
import { limits } from "../../protocol/limits.ts";
import type { Desk, Heard, Plan } from "../automations/asks.ts";
import { quotationIn, type Words } from "../automations/words.ts";
import type { ForgeIssue, ForgePull, ForgeUser, Remark } from "../forges/forge.ts";
import { codeIn, type Outsider } from "../linked-accounts/store.ts";
import type { ForgeHint } from "./hints.ts";
import { isAddressed, isOwn, wordsOf } from "./mentions.ts";
import { placeOf } from "./place.ts";
import { requestPlan, reviewPlan, type Scene, taskBehind, taskNamedBy, type Wording } from "./plans.ts";

// Asks the forge what has happened where a webhook has pointed.

const REVIEWS_TOGETHER_MS = 5 * 60_000;
const TITLE_CHARACTERS = 300;

type Hint<Type> = ForgeHint & { type: Type };
type HeardAsk = Heard & { type: "ask" };

/** Where something was said, and by whom. */
type Saying = {
  key: string;
  number: number;
  issue: Pick<ForgeIssue, "title" | "body" | "url">;
  by: ForgeUser | null;
  url?: string | null;
};

const outsiderOf = ({ site }: Scene, { id, login }: ForgeUser): Outsider => ({ site, subject: id, login });

function heardAs(scene: Scene, saying: Saying, ask: Pick<HeardAsk, "cause" | "isSpoken" | "plan">): Heard {
  const { key, number, issue, by, url } = saying;
  const title = `#${number} ${issue.title}`.slice(0, TITLE_CHARACTERS).toWellFormed();
  return {
    ...ask,
    type: "ask",
    key: `${scene.url} ${key}`,
    thread: { kind: "forge", repository: scene.url, number },
    from: by && outsiderOf(scene, by),
    source: { title, url: url ?? issue.url, by: by?.login ?? null },
  };
}

/** Nobody for Slipway's own words, a bot's, or ones so old that a redelivery could not be told from the first. */
function speakerOf({ author, body, at }: Pick<Remark, "author" | "body" | "at">): ForgeUser | undefined {
  return author?.isBot || isOwn(body) || at < Date.now() - limits.eventAgeMs ? undefined : author;
}

function wordsAt(body: string, place?: Pick<PullComment, "path" | "line">): Words {
  const words = wordsOf(body);
  return place ? { ...words, text: `At ${place.path}${place.line ? `:${place.line}` : ""}: ${words.text}` } : words;
}

const wordingOf = (words: Words): Wording => ({ request: words.text, evidence: quotationIn(words) });

/** The pull request is not read for somebody who lacks the right. */
function addressed(scene: Scene, saying: Saying, words: Words, isPull: boolean): Heard {
  const { number, issue } = saying;
  const isReview = words.isForReview && isPull;
  async function plan(): Promise<Plan> {
    const pull = isPull ? await scene.client.readPull(scene.name, number) : undefined;
    if (isReview && pull) return reviewPlan(scene, pull, wordingOf(words));
    const planned = await requestPlan(scene, number, issue, pull, wordingOf(words));
    return { ...planned, mayPush: planned.mayPush && !words.isForReview };
  }
  return heardAs(scene, saying, { cause: isReview ? "review" : "request", isSpoken: true, plan });
}

async function readComment(scene: Scene, { number, comment: id }: Hint<"comment">): Promise<Heard[]> {
  const { client, name, url: repository } = scene;
  const [comment, issue] = await Promise.all([client.readComment(name, number, id), client.readIssue(name, number)]);
  const by = comment && speakerOf(comment);
  const isThere = new RegExp(`/${number}(/files)?#`).test(comment?.url ?? "");
  if (!by || !isThere || !isAddressed(comment.body)) return [];
  const [key, words] = [`comment ${id}`, wordsAt(comment.body, comment.place)];
  const code = codeIn(words.text);
  if (!code) return [addressed(scene, { key, number, issue, by, url: comment.url }, words, issue.isPull)];
  return [{ type: "link", key, thread: { kind: "forge", repository, number }, from: outsiderOf(scene, by), code }];
}

async function readDescription(scene: Scene, { number }: Hint<"described">): Promise<Heard[]> {
  const issue = await scene.client.readIssue(scene.name, number);
  const by = speakerOf(issue);
  if (!by || !isAddressed(issue.body)) return [];
  const words = wordsOf(issue.body);
  // It stands in for the review on opening.
  const key = `${words.isForReview ? "opened" : "described"} ${number}`;
  return [addressed(scene, { key, number, issue, by }, words, issue.isPull)];
}

async function followsUp(scene: Scene, pull: ForgePull): Promise<boolean> {
  const { trigger } = scene.automation.spec;
  return trigger.kind === "forge" && trigger.followUps > 0 && (await taskBehind(scene, pull)) !== undefined;
}

async function readReview(scene: Scene, pull: ForgePull, review: Remark): Promise<Heard[]> {
  const { number } = pull;
  const by = speakerOf(review);
  if (!by || review.state === "PENDING") return [];
  const all = await scene.client.reviewComments(scene.name, number, review.id);
  // Gitea files replies under the review that they answer.
  const comments = all.filter(({ author }) => author === by.login);
  const saying = { key: `review ${review.id}`, number, issue: pull, by, url: review.url };

  const parts = [wordsAt(review.body), ...comments.map((comment) => wordsAt(comment.body, comment))];
  const words: Words = {
    text: paragraphs(...parts.map(({ text }) => text)),
    quoted: paragraphs(...parts.map(({ quoted }) => quoted)),
    isAddressed: parts.some((part) => part.isAddressed),
    isForReview: parts.some((part) => part.isAddressed && part.isForReview),
  };
  if (words.isAddressed) return [addressed(scene, saying, words, true)];

  const isContent = review.state === "APPROVED" && comments.length === 0;
  if (!words.text || isContent || !(await followsUp(scene, pull))) return [];
  const request = paragraphs("Address this review of your pull request.", words.text);
  const plan = (): Promise<Plan> => requestPlan(scene, number, pull, pull, { ...wordingOf(words), request });
  return [heardAs(scene, saying, { cause: "followUp", isSpoken: false, plan })];
}

async function readReviews(scene: Scene, { number, review: id, sender, at }: Hint<"review">): Promise<Heard[]> {
  const { client, name } = scene;
  const [pull, reviews] = await Promise.all([client.readPull(name, number), client.reviews(name, number)]);
  const own = reviews.filter(({ author, state }) => author?.id === sender && state !== "PENDING");
  const meant = own.filter((review) =>
    id ? review.id === id : review === own.at(-1) || review.at > at - REVIEWS_TOGETHER_MS,
  );
  return (await Promise.all(meant.map((review) => readReview(scene, pull, review)))).flat();
}

async function readOpening(scene: Scene, { number }: Hint<"opened">): Promise<Heard[]> {
  const pull = await scene.client.readPull(scene.name, number);
  const { author: by, state } = pull;
  if (!by || by.isBot || state !== "open" || taskNamedBy(pull)) return [];
  const plan = (): Promise<Plan> => reviewPlan(scene, pull, { request: "" });
  return [
    heardAs(scene, { key: `opened ${number}`, number, issue: pull, by }, { cause: "review", isSpoken: false, plan }),
  ];
}

async function readFailure(scene: Scene, { commit }: Hint<"ciFailed">): Promise<Heard[]> {
  const { client, name } = scene;
  const pull = await client.pullAt(name, commit);
  if (!pull || !(await followsUp(scene, pull))) return [];
  const failed = (await client.ci(name, commit, true)).filter(({ state }) => state === "failed");
  if (failed.length === 0) return [];
  const { number } = pull;
  const request = "CI has failed on your pull request. Find the cause and fix it; do not weaken what failed.";
  const evidence = paragraphs(...failed.map((job) => `Failed: ${job.name}\n${endOf(job.summary)}`));
  const plan = async (): Promise<Plan> => ({
    ...(await requestPlan(scene, number, pull, pull, { request, evidence })),
    onlyAt: commit,
  });
  return [
    heardAs(
      scene,
      { key: `ci ${commit}`, number, issue: pull, by: null },
      { cause: "followUp", isSpoken: false, plan },
    ),
  ];
}

export async function readHint(desk: Desk, hint: ForgeHint): Promise<Heard[]> {
  const { env, automation } = desk;
  if (!automation.repository) return [];
  const scene = { env, automation, ...(await placeOf(env, automation.team, automation.repository)) };
  switch (hint.type) {
    case "comment":
      return readComment(scene, hint);
    case "review":
      return readReviews(scene, hint);
    case "described":
      return readDescription(scene, hint);
    case "opened":
      return readOpening(scene, hint);
    case "ciFailed":
      return readFailure(scene, hint);
  }
}
