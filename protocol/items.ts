import type { ThreadItem } from "./codex/v2/ThreadItem.ts";
import type { CodexItem } from "./journal.ts";

export type ItemOf<Type extends ThreadItem["type"]> = Extract<ThreadItem, { type: Type }>;

/**
 * Narrows an item to one of Codex's generated types. The fields are optional because a cut entry keeps
 * only the small ones, and the streamed field lives in the entry's text.
 */
export function isItem<Type extends ThreadItem["type"]>(
  item: CodexItem,
  type: Type,
): item is CodexItem & Partial<ItemOf<Type>> {
  return item.type === type;
}
