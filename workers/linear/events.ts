import { z } from "zod";
import { Link } from "../../protocol/delivery.ts";
import { paragraphs } from "../../protocol/follow-ups.ts";
import { limits } from "../../protocol/limits.ts";
import { LINEAR_SITE } from "../../protocol/linear.ts";
import type { Heard, LinearThread } from "../automations/asks.ts";
import { shortened } from "../automations/prompts.ts";
import { codeIn } from "../linked-accounts/store.ts";

const User = z.object({ id: z.string(), name: z.string(), email: z.string() });

const Words = (most: number) =>
  z
    .string()
    .nullish()
    .transform((text) => shortened(text ?? "", most));

/** A session begins when the app is mentioned or given an issue, and is prompted with each message in it. */
export const LinearEvent = z.object({
  type: z.literal("AgentSessionEvent"),
  action: z.enum(["created", "prompted"]),
  organizationId: z.string(),
  promptContext: Words(limits.quotedCharacters),
  agentSession: z.object({
    id: z.string(),
    creator: User.nullish(),
    comment: z.object({ body: Words(limits.automationPromptCharacters), userId: z.string().nullish() }).nullish(),
    issue: z
      .object({
        id: z.string(),
        identifier: z.string(),
        title: Words(300),
        description: Words(limits.quotedCharacters),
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
      content: z.object({ body: Words(limits.automationPromptCharacters) }),
    })
    .nullish(),
});
export type LinearEvent = z.infer<typeof LinearEvent>;

/** A session that begins with a delegation has a comment too, which nobody has written. */
function mentionIn({ agentSession: { comment, creator } }: LinearEvent): string | undefined {
  return comment && comment.userId === creator?.id ? comment.body : undefined;
}

export function threadOf(event: LinearEvent): LinearThread {
  const { id, issue } = event.agentSession;
  return { kind: "linear", session: id, issue: issue?.id ?? "", isDelegated: mentionIn(event) === undefined };
}

export function heardIn(event: LinearEvent): Heard[] {
  const { agentSession: session, promptContext } = event;
  const message = event.action === "prompted" ? event.agentActivity : undefined;
  const { issue } = session;
  if (!issue) return [];
  const [key, thread, subject] = [message?.id ?? session.id, threadOf(event), issue.id];
  if (message?.signal === "stop") return [{ type: "stop", key, thread, subject }];

  // One of Linear's own rules, or another agent, is nobody that a member could have linked.
  const user = message ? message.user : session.creator;
  const from = { site: LINEAR_SITE, subject: user?.id ?? "", login: user?.email ?? "" };
  const words = message ? message.content.body : mentionIn(event);
  const code = codeIn(words ?? "");
  if (code) return [{ type: "link", key, thread, from, code }];

  const title = `${issue.identifier} ${issue.title}`;
  const plan = {
    subject,
    title,
    request: words || "Do the work that this issue describes.",
    context: promptContext || paragraphs(title, issue.description),
    mayPush: true,
  };
  const source = { title, url: issue.url, by: user?.name ?? null };
  return [{ type: "ask", cause: "request", key, thread, from, isSpoken: true, source, plan: async () => plan }];
}
