import { useSyncExternalStore } from "react";
import { unread } from "../sync/team.ts";

/** Stops growing at `limits.unreadMarks`. */
export function useUnreadCount(): number {
  return useSyncExternalStore(unread.subscribe, () => unread.get().size);
}

export function useIsUnread(task: string): boolean {
  return useSyncExternalStore(unread.subscribe, () => unread.get().has(task));
}
