import { MEMORY_FOLDER, type Outfit } from "../../protocol/outfit.ts";
import { guest } from "../sandbox/description.ts";
import type { TaskRecord } from "../tasks/record.ts";

// Codex writes a memory's summary into its thread for good, where a colleague would find it once the task is shared.
// So it gets a placeholder, and the gateway puts in whatever the task may have at the time of each request.

export const MEMORY_PLACEHOLDER = "slipway_placeholder_memory_summary";

/** Where a task's Codex leaves what it is asked to remember or forget. The rest of the memory's folder is read-only. */
export const REQUESTS_DIRECTORY = `${guest.codexHome}/memory-requests`;

export function recall(request: string, { memory }: Outfit): string {
  return request.replace(MEMORY_PLACEHOLDER, () => JSON.stringify(memory || "(There is none.)").slice(1, -1));
}

/** Codex brings a memory up only in a thread's first turn. */
export function introduceMemory(record: TaskRecord, { memory }: Outfit, threadId: string): void {
  const isOld = record.content.threadId === threadId || record.content.origin?.thread !== undefined;
  const hasMemory = isOld && record.content.hasMemory;
  if (memory && isOld && !hasMemory)
    record.tellCodex(
      `This is what you remember of the user's earlier tasks. Its pointers lead into ${guest.codexHome}/${MEMORY_FOLDER}.\n\n${MEMORY_PLACEHOLDER}`,
    );
  record.note({ hasMemory: hasMemory || Boolean(memory) || undefined });
}
