import { SlipwayError } from "../../../protocol/errors.ts";
import { jsonBytes, limits } from "../../../protocol/limits.ts";
import type { Message, QueuedMessage } from "../../../protocol/messages.ts";
import type { Person } from "../../../protocol/values.ts";
import { type Draft, openingId, openingOf } from "./state.ts";
import { isBeingTried } from "./trial.ts";
import { messageEntry, startNext, startTurn } from "./turns.ts";

export function send(draft: Draft, message: Message, mode: "queue" | "steer"): void {
  const { state, task } = draft;
  if (task.status === "idle") {
    startTurn(draft, { action: "prompt", message });
    return;
  }
  const steer = mode === "steer" && task.status !== "stopping" && !isBeingTried(state);
  const { outputSchema, config, skills, timeoutSeconds } = message.options ?? {};
  if (steer && (outputSchema || config || skills || timeoutSeconds))
    throw new SlipwayError(
      "invalid_request",
      "A message with an output schema, config, skill set or timeout cannot join a running turn.",
      "Let it wait in the queue.",
    );
  task.queue.push({ ...message, steer });
  if (steer && message.author.id !== state.turnBy.id) state.isJoint = true;
  refuseOverflow(draft);
}

export function editQueued(
  draft: Draft,
  editor: Person,
  id: string,
  prompt: string | undefined,
  position: number | undefined,
): void {
  const message = findQueued(draft, id);
  if (prompt !== undefined && editor.id !== message.author.id)
    throw new SlipwayError(
      "forbidden",
      `Only ${message.author.name} can change the words of their message.`,
      "Delete it, and send your own.",
    );
  message.prompt = prompt ?? message.prompt;
  if (position !== undefined) draft.task.queue.splice(position - 1, 0, take(draft, id));
  refuseOverflow(draft);
}

export function sendQueued(draft: Draft, id: string): void {
  send(draft, take(draft, id), "steer");
}

export function pauseQueue(draft: Draft, paused: boolean): void {
  const { task } = draft;
  task.queuePaused = paused;
  if (task.status === "idle" && !task.pause) startNext(draft);
}

/** A steer leaves the queue only when Codex has it, and enters the conversation at the point where it was read. */
export function markDelivered(draft: Draft, turn: number, id: string): void {
  const { state, task } = draft;
  const message = task.queue.find((candidate) => candidate.id === id);
  const noteUnsaved = (unsaved: { id: string; entry: string }): void => {
    const others = (state.unsaved ?? []).filter((other) => other.id !== unsaved.id);
    state.unsaved = [...others, unsaved].slice(-limits.queuedMessages);
  };
  if (message) {
    task.queue = task.queue.filter((other) => other !== message);
    draft.entries.push(messageEntry(`steer-${id}`, turn, "steer", message));
    noteUnsaved({ id, entry: `steer-${id}` });
  } else if (turn === task.turn.number) {
    for (const entry of [...state.unheard, turn].map(openingId)) {
      const opening = openingOf(draft.entry(entry));
      if (opening) noteUnsaved({ id: opening.message.id, entry });
    }
    state.delivered = true;
    state.unheard = [];
  }
}

export function take(draft: Draft, id: string): QueuedMessage {
  const { queue } = draft.task;
  const message = findQueued(draft, id);
  queue.splice(queue.indexOf(message), 1);
  return message;
}

function findQueued({ task }: Draft, id: string): QueuedMessage {
  const message = task.queue.find((candidate) => candidate.id === id);
  if (!message)
    throw new SlipwayError(
      "not_found",
      "That message is not in the queue: it has been sent or deleted.",
      "Look at the queue again.",
    );
  if (message.steer)
    throw new SlipwayError(
      "wrong_state",
      "That message is already on its way into the turn.",
      "Send another to correct it.",
    );
  return message;
}

function refuseOverflow({ task: { queue } }: Draft): void {
  const characters = queue.reduce((sum, { prompt }) => sum + prompt.length, 0);
  const isShort = queue.length <= limits.queuedMessages && characters <= limits.promptCharacters;
  if (isShort && jsonBytes(queue) <= limits.queueBytes) return;
  throw new SlipwayError(
    "too_large",
    `A queue holds ${limits.queuedMessages} messages and ${limits.promptCharacters} characters, and ${limits.queueBytes / 2 ** 20} MiB with their references.`,
    "Wait until some have run, or delete some.",
  );
}
