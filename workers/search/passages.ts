import type { Entry, NewEntry } from "../../protocol/journal.ts";
import type { Passage } from "./search-index.ts";

/** The types of Codex's items in which the agent speaks to a person. */
export const SPOKEN_ITEMS = ["agentMessage", "plan"];

const isOpen = ({ body }: NewEntry): boolean => body.kind === "item" && body.state === "open";

export function isFinishedMessage(entry: NewEntry): boolean {
  const { body } = entry;
  return body.kind === "message" || (body.kind === "item" && SPOKEN_ITEMS.includes(body.item.type) && !isOpen(entry));
}

/** Passages are indexed once and in order, so those behind a message that still streams wait for it. */
export function passagesOf(messages: Entry[]): Passage[] {
  const firstOpen = messages.findIndex(isOpen);
  return messages
    .slice(0, firstOpen === -1 ? undefined : firstOpen)
    .map(({ position, text, body }) => ({ position, text, source: body.kind === "message" ? "person" : "agent" }));
}
