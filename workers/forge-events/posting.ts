import { SlipwayError } from "../../protocol/errors.ts";
import { paragraphs } from "../../protocol/follow-ups.ts";
import { plain } from "../../protocol/markdown.ts";
import type { ForgeThread, Letter, Reply } from "../automations/asks.ts";
import { endedText, inPublic, startedText, waitingText } from "../automations/wording.ts";
import type { Bindings } from "../bindings.ts";
import type { Hunk } from "../forges/forge.ts";
import { markOf, withoutMentions } from "./mentions.ts";
import { type Place, placeOf } from "./place.ts";
import { reviewOf } from "./review-text.ts";

function commentOf(reply: Exclude<Reply, { type: "reviewed" }>): string {
  switch (reply.type) {
    case "received":
      return waitingText(reply.waitsUntil ?? Date.now());
    case "started":
      return startedText(reply);
    case "progress":
      return reply.text ?? "";
    case "notice":
      return plain(reply.message);
    case "ended": {
      const ending = endedText({ ...reply, problem: reply.problem && inPublic(reply.problem) });
      return paragraphs(withoutMentions(reply.answer), reply.answer && "---", withoutMentions(ending));
    }
  }
}

async function postReview(
  { client, name }: Place,
  number: number,
  mark: string,
  reply: Reply & { type: "reviewed" },
): Promise<void> {
  const post = async (hunks: Hunk[]): Promise<void> => {
    const review = reviewOf(reply, hunks);
    await client.postReview(name, number, { ...review, body: paragraphs(mark, review.body) });
  };
  // After another push the diff's lines are no longer those that were reviewed.
  const isCurrent = reply.findings.length > 0 && (await client.readPull(name, number)).head === reply.commit;
  if (!isCurrent) return post([]);
  try {
    await post(await client.hunks(name, number));
  } catch (error) {
    if (!(error instanceof SlipwayError && error.code === "forge_refused")) throw error;
    await post([]);
  }
}

export async function postToForge(
  env: Bindings,
  team: string,
  { id, thread, reply }: Letter<ForgeThread>,
  isRetry: boolean,
): Promise<void> {
  const place = await placeOf(env, team, thread.repository);
  const [{ client, name }, { number }, mark] = [place, thread, markOf(id)];
  // Perhaps only the forge's answer was lost.
  const posted = isRetry ? await client[reply.type === "reviewed" ? "reviews" : "discussion"](name, number) : [];
  if (posted.some(({ body }) => body.startsWith(mark))) return;
  if (reply.type === "reviewed") await postReview(place, number, mark, reply);
  else await client.postComment(name, number, paragraphs(mark, commentOf(reply)));
}
