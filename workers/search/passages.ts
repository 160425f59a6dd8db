import type { Entry, NewEntry } from "../../protocol/journal.ts";
import type { Passage } from "./search-index.ts";

/** The types of items in which the agent speaks to a person, or in a call either to the other. */
export const SPOKEN_ITEMS = ["agentMessage", "plan", "speech"];

const isOpen = ({ body }: NewEntry): boolean => body.kind === "item" && body.state === "open";
const isByPerson = ({ body }: Entry): boolean => body.kind !== "item" || body.item.role === "user";

export function isFinishedMessage(entry: NewEntry): boolean {
  const { body } = entry;
  return body.kind === "message" || (body.kind === "item" && SPOKEN_ITEMS.includes(body.item.type) && !isOpen(entry));
}

/** Passages are indexed once and in order, so those behind a message that still streams wait for it. */
export function passagesOf(messages: Entry[]): Passage[] {
  const firstOpen = messages.findIndex(isOpen);
  return messages
    .slice(0, firstOpen === -1 ? undefined : firstOpen)
    .map((entry) => ({ position: entry.position, text: entry.text, source: isByPerson(entry) ? "person" : "agent" }));
}
