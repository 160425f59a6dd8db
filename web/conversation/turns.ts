import { isItem } from "../../protocol/items.ts";
import type { Entry } from "../../protocol/journal.ts";
import type { Turn } from "../../protocol/tasks.ts";

const AUTOMATIC_REVIEWER = "codex";

export type TurnEntries = { number: number; entries: Entry[] };

export function groupByTurn(entries: readonly Entry[]): TurnEntries[] {
  const turns = Map.groupBy(entries, (entry) => entry.turn);
  return Array.from(turns, ([number, members]) => ({ number, entries: members }));
}

/** A turn's entries in reading order. */
export type TurnLayout = {
  prompts: Entry[];
  /** Folds into one line once the turn has ended. */
  progress: Entry[];
  /** What stays in view after that: warnings, then the answer and all that passed between Codex and people. */
  result: Entry[];
  checks: Entry[];
  end: Turn | undefined;
};

export function layOutTurn(entries: Entry[]): TurnLayout {
  const end = entries.map(({ body }) => (body.kind === "turnEnd" ? body.turn : undefined)).find(Boolean);
  const steps = entries.filter(isStep);
  const answer = new Set(end && answerOf(steps));
  const exchange = steps.filter((entry) => answer.has(entry) || isExchange(entry));
  const result = new Set(end && [...steps.filter(isWarning), ...exchange]);
  return {
    prompts: entries.filter(({ body }) => body.kind === "message" && body.action !== "steer"),
    progress: steps.filter((entry) => !result.has(entry)),
    result: [...result],
    checks: entries.filter(({ body }) => body.kind === "check"),
    end,
  };
}

function isStep(entry: Entry): boolean {
  const { body, text } = entry;
  if (isExchange(entry)) return true;
  if (body.kind !== "item") return body.kind === "notice" || body.kind === "request";
  if (isItem(body.item, "userMessage")) return false;
  const isOnlyText = isItem(body.item, "reasoning") || isItem(body.item, "agentMessage");
  return !isOnlyText || body.state === "open" || text.trim() !== "";
}

/** Steers, questions, plans and decisions. The automatic reviewer's approvals are routine, and do not count. */
function isExchange({ body }: Entry): boolean {
  if (body.kind === "message") return body.action === "steer";
  if (body.kind === "request") {
    const { state } = body;
    return state.status !== "answered" || state.by.id !== AUTOMATIC_REVIEWER || !state.choice.accepts;
  }
  if (body.kind !== "item") return false;
  return isItem(body.item, "agentMessage") ? Boolean(body.item.questions?.length) : isItem(body.item, "plan");
}

function isWarning({ body }: Entry): boolean {
  return body.kind === "notice" && body.level === "warning";
}

/** Not every model marks its final answer. Then it is the last message. */
function answerOf(steps: Entry[]): Entry[] {
  const messages = steps.flatMap((entry) => {
    const { body } = entry;
    return body.kind === "item" && isItem(body.item, "agentMessage") ? [{ entry, phase: body.item.phase }] : [];
  });
  const marked = messages.filter(({ phase }) => phase === "final_answer" || phase === "partial_answer");
  return (marked.length > 0 ? marked : messages.slice(-1)).map(({ entry }) => entry);
}
