import type { Problem } from "../../protocol/errors.ts";
import { type Content, type Draft, editDraft, type Start, taskDraft, withContent } from "../composer/draft.ts";
import { randomKey } from "../sync/client.ts";
import { savedList } from "../sync/saved.ts";
import type { Session } from "../sync/session.ts";
import { createStore } from "../sync/store.ts";
import { claim } from "./claims.ts";

export type Mode = "steer" | "queue";

/** `task` can also be a chat, or `CHAT_PREFIX` for a new one, which alone has `shared`. */
export type Destination = { task: string; mode: Mode; shared?: boolean } | { task: null; start: Start };

/** A message or a new task that the edge has not acknowledged. */
export type Letter = {
  /** Also its idempotency key. */
  id: string;
  at: number;
  team: string;
  person: string;
  content: Content;
  to: Destination;
  /** A request has carried it, so it may have arrived. */
  tried: boolean;
  refusal: Problem | null;
};

export const outbox = savedList<Letter>("outbox");

/** The newest letter that this tab has posted. */
export const posted = createStore<Letter | undefined>(undefined);

/** Whoever signs in on this browser next must not send, or see, another's letters. */
export function lettersOf({ account, team }: Session, letters: Letter[]): Letter[] {
  return letters.filter((letter) => letter.team === team.id && letter.person === account.id);
}

/** Moves a draft's content to the outbox. */
export function post(session: Session, to: Destination): void {
  const draft = taskDraft(session.team.id, to.task);
  const { prompt, attachments, references, mentions, attempt } = draft.get();
  const content = { prompt, attachments, references, mentions };
  const letter = {
    id: attempt?.request === requestOf(content, to) ? attempt.key : randomKey(),
    // The clock may stand still, or be set back.
    at: Math.max(Date.now(), (outbox.read().at(-1)?.at ?? 0) + 1),
    team: session.team.id,
    person: session.account.id,
    content,
    to,
    tried: false,
    refusal: null,
  };
  outbox.put(letter);
  editDraft(draft, {
    prompt: "",
    attachments: [],
    references: [],
    mentions: [],
    shared: false,
    branch: "",
    goal: null,
    judging: null,
    refusal: null,
    attempt: null,
  });
  posted.set(letter);
}

function requestOf(content: Content, to: Destination): string {
  return JSON.stringify([content, to.task ?? to.start]);
}

/** Moves a letter back to the draft of `task`, in front of what has been typed there since. */
export function returnLetter(letter: Letter, task: string | null): void {
  const { id, team, content, to, refusal } = letter;
  const draft = taskDraft(team, task);
  const held = draft.get();
  // A prompt that was to stay out of the memory must, whatever has been chosen since.
  const memory = to.task === null ? to.start.settings.memory : undefined;
  const change: Partial<Draft> = {
    ...(memory && { settings: { ...held.settings, memory } }),
    ...(to.task === null && held.prompt.trim() === "" && to.start),
    ...withContent(held, content),
    refusal: task === to.task ? refusal : null,
    attempt: refusal?.code === "internal" ? { key: id, request: requestOf(content, to) } : null,
  };
  editDraft(draft, change);
  outbox.remove(letter);
}

/** Does nothing if a request has carried the letter meanwhile, in whichever tab. */
export async function takeBack(shown: Letter): Promise<void> {
  if (!(await claim(shown, "take-back"))) return;
  const letter = outbox.read().find(({ id }) => id === shown.id);
  if (letter && !letter.tried) returnLetter(letter, letter.to.task);
}
