import { z } from "zod";
import { SlipwayError } from "../../protocol/errors.ts";
import { paragraphs } from "../../protocol/follow-ups.ts";
import { contained, plain } from "../../protocol/markdown.ts";
import type { Letter, LinearThread, Reply } from "../automations/asks.ts";
import { endedText, startedText, waitingText } from "../automations/wording.ts";
import type { Bindings } from "../bindings.ts";
import { type Linear, linearOf } from "./store.ts";

// What a session in Linear shows of a run. Linear works the session's state out from the newest activity.

const CREATE = "mutation Say($input: AgentActivityCreateInput!) { agentActivityCreate(input: $input) { success } }";
const FIND = "query Said($id: String!) { agentActivity(id: $id) { id } }";
const ADD_LINK =
  "mutation AddLink($id: String!, $input: AgentSessionUpdateInput!) { agentSessionUpdate(id: $id, input: $input) { success } }";
const STATES = `query States($id: String!) {
  issue(id: $id) { state { type } team { states(filter: { type: { eq: "started" } }) { nodes { id position } } } }
}`;
const MOVE =
  "mutation Move($id: String!, $input: IssueUpdateInput!) { issueUpdate(id: $id, input: $input) { success } }";

const Done = z.record(z.string(), z.object({ success: z.literal(true) }));
const States = z.object({
  issue: z.object({
    state: z.object({ type: z.string() }),
    team: z.object({ states: z.object({ nodes: z.array(z.object({ id: z.string(), position: z.number() })) }) }),
  }),
});

type Activity = { content: { type: "thought" | "response" | "error"; body: string }; ephemeral?: boolean };

const thought = (body: string, ephemeral = false): Activity => ({ content: { type: "thought", body }, ephemeral });
const lastWord = (isError: boolean, body: string): Activity => ({
  content: { type: isError ? "error" : "response", body },
});

function activityOf(reply: Reply): Activity {
  switch (reply.type) {
    case "received":
      return reply.waitsUntil ? thought(waitingText(reply.waitsUntil)) : thought("This is in line.", true);
    case "started":
      return thought(startedText(reply));
    case "progress":
      return reply.text ? thought(contained(reply.text)) : thought("Still at work.", true);
    case "notice":
      return lastWord(reply.isError, plain(reply.message));
    case "ended":
      return lastWord(
        reply.problem !== null && reply.problem.code !== "stopped",
        paragraphs(contained(reply.answer), endedText(reply)),
      );
    case "reviewed":
      return lastWord(false, `[The task](${reply.link}) has the review.`);
  }
}

function linkOf(reply: Reply): { label: string; url: string } | undefined {
  if (reply.type === "started") return { label: "Slipway task", url: reply.link };
  const pull = reply.type === "ended" && reply.changes?.pull;
  return pull ? { label: "Pull request", url: pull.url } : undefined;
}

async function markStarted(linear: Linear, id: string): Promise<void> {
  const { state, team } = (await linear(STATES, { id }, States)).issue;
  const [first] = team.states.nodes.toSorted((a, b) => a.position - b.position);
  if (first && ["triage", "backlog", "unstarted"].includes(state.type))
    await linear(MOVE, { id, input: { stateId: first.id } }, Done);
}

/** Gives nothing in place of a refusal. */
const unlessRefused = <Result>(call: Promise<Result>): Promise<Result | undefined> =>
  call.catch((error) => {
    if (error instanceof SlipwayError && error.code === "linear_refused") return undefined;
    throw error;
  });

export async function postToLinear(
  env: Bindings,
  team: string,
  { id, thread, reply }: Letter<LinearThread>,
  isRetry: boolean,
): Promise<void> {
  const linear = await linearOf(env, team);
  // The activity comes last, so finding it means that all was done.
  if (isRetry && (await unlessRefused(linear(FIND, { id }, z.object({}))))) return;
  // The activity has the link too, and must not be lost over these.
  const link = linkOf(reply);
  if (link) await unlessRefused(linear(ADD_LINK, { id: thread.session, input: { addedExternalUrls: [link] } }, Done));
  if (reply.type === "started" && thread.isDelegated) await unlessRefused(markStarted(linear, thread.issue));
  await linear(CREATE, { input: { id, agentSessionId: thread.session, ...activityOf(reply) } }, Done);
}
