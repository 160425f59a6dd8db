import { z } from "zod";
import { Link } from "../../protocol/delivery.ts";
import { paragraphs } from "../../protocol/follow-ups.ts";
import { limits } from "../../protocol/limits.ts";
import { LINEAR_SITE } from "../../protocol/linear.ts";
import type { Desk, Heard, LinearThread } from "../automations/asks.ts";
import { shortened } from "../automations/prompts.ts";
import { quotationIn, wordsIn } from "../automations/words.ts";
import { codeIn } from "../linked-accounts/store.ts";
import { linearOf } from "./store.ts";

const User = z.object({ id: z.string(), name: z.string(), email: z.string() });

const Text = (most: number) =>
  z
    .string()
    .nullish()
    .transform((text) => shortened(text ?? "", most));

const Comment = z.object({
  id: z.string(),
  body: Text(limits.automationPromptCharacters),
  userId: z.string().nullish(),
});

const SOURCE = "query Source($id: String!) { comment(id: $id) { body user { id } } }";
const Source = z.object({
  comment: z.object({ body: Text(limits.automationPromptCharacters), user: z.object({ id: z.string() }).nullish() }),
});

/** The app's name is the workspace's to choose, and its Markdown has a mention as a name, a link or an address. */
const MENTION = /\[@[^\]]{1,100}\]\(\S{1,300}\)|https:\/\/linear\.app\/[\w-]+\/profiles\/[\w.-]+|(?<!\S)@[\w.-]+/;

/** A session begins when the app is mentioned or given an issue, and is prompted with each message in it. */
export const LinearEvent = z.object({
  type: z.literal("AgentSessionEvent"),
  action: z.enum(["created", "prompted"]),
  organizationId: z.string(),
  promptContext: Text(limits.quotedCharacters),
  previousComments: z.array(z.object({ id: z.string() })).nullish(),
  agentSession: z.object({
    id: z.string(),
    creator: User.nullish(),
    sourceCommentId: z.string().nullish(),
    comment: Comment.nullish(),
    issue: z
      .object({
        id: z.string(),
        identifier: z.string(),
        title: Text(300),
        description: Text(limits.quotedCharacters),
        url: Link,
        team: z.object({ key: z.string() }),
      })
      .nullish(),
  }),
  agentActivity: z
    .object({
      id: z.string(),
      signal: z.string().nullish(),
      user: User,
      content: z.object({ body: Text(limits.automationPromptCharacters) }),
    })
    .nullish(),
});
export type LinearEvent = z.infer<typeof LinearEvent>;

/** A session's comment is the first of its thread. After a delegation that is one which nobody has written. */
function isDelegation({ agentSession: { comment, sourceCommentId }, previousComments }: LinearEvent): boolean {
  return !comment?.userId && !sourceCommentId && !previousComments?.length;
}

export function threadOf(event: LinearEvent): LinearThread {
  const { id, issue } = event.agentSession;
  const isDelegated = event.action === "created" && isDelegation(event);
  return { kind: "linear", session: id, issue: issue?.id ?? "", isDelegated };
}

/** The comment with which a session's creator has begun it, if the event says which that is. */
async function mentionIn({ env, automation }: Desk, event: LinearEvent): Promise<string | undefined> {
  const { comment, creator, sourceCommentId: id } = event.agentSession;
  if (id) {
    const linear = await linearOf(env, automation.team);
    const { body, user } = (await linear(SOURCE, { id }, Source)).comment;
    return user?.id === creator?.id ? body : undefined;
  }
  const isEarlier = event.previousComments?.some((earlier) => earlier.id === comment?.id);
  return comment?.userId === creator?.id && !isEarlier ? comment?.body : undefined;
}

export async function heardIn(desk: Desk, event: LinearEvent): Promise<Heard[]> {
  const { agentSession: session, promptContext } = event;
  const message = event.action === "prompted" ? event.agentActivity : undefined;
  const { issue } = session;
  if (!issue) return [];
  const [key, thread, subject] = [message?.id ?? session.id, threadOf(event), issue.id];
  if (message?.signal === "stop") return [{ type: "stop", key, thread, subject }];

  // One of Linear's own rules, or another agent, is nobody that a member could have linked.
  const user = message ? message.user : session.creator;
  const from = { site: LINEAR_SITE, subject: user?.id ?? "", login: user?.email ?? "" };
  const said = thread.isDelegated ? "" : (message?.content.body ?? (await mentionIn(desk, event)));
  const words = wordsIn(said ?? "Answer the newest comment below that mentions you.", MENTION);
  const code = codeIn(words.text);
  if (code) return [{ type: "link", key, thread, from, code }];

  const title = `${issue.identifier} ${issue.title}`;
  const plan = {
    subject,
    title,
    request: words.text || "Do the work that this issue describes.",
    context: paragraphs(quotationIn(words), promptContext || paragraphs(title, issue.description)),
    // Words that cannot be told from others' are no leave to push.
    mayPush: said !== undefined && !words.isForReview,
  };
  const source = { title, url: issue.url, by: user?.name ?? null };
  return [{ type: "ask", cause: "request", key, thread, from, isSpoken: true, source, plan: async () => plan }];
}
