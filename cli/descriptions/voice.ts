import type { EntryBody } from "../../protocol/journal.ts";
import { oneLine } from "../terminal.ts";

/** A line of a call's transcript. Nothing for an entry of another kind. */
export function describeSpeech(body: EntryBody, text: string): string | undefined {
  if (body.kind !== "item" || body.item.type !== "speech" || !text.trim()) return undefined;
  return `${body.item.role === "user" ? "Caller" : "Codex"}: ${oneLine(text, 1000)}`;
}
