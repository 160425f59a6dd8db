import { useEffect } from "react";
import type { TaskSummary } from "../../protocol/tasks.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { offline, unread } from "../sync/team.ts";
import { markTask } from "./marks.ts";

/**
 * Marks what a task needs as read while its page is visible and has the focus. The edge sends a push unless the mark
 * comes within moments, so it does not wait to hear that the task is unread.
 */
export function useSeen(task: Pick<TaskSummary, "id" | "attention" | "shared" | "updatedAt"> | undefined): void {
  const team = useTeam();
  const isOffline = useStore(offline);
  const id = task?.id;
  // A shared task may have called the person, which only their inbox knows. No call is newer than the task.
  const since = task?.shared ? task.updatedAt : task?.attention?.since;

  // biome-ignore lint/correctness/useExhaustiveDependencies: a mark that was lost offline is sent again on return
  useEffect(() => {
    if (id === undefined || since === undefined) return;
    let sent = false;
    const mark = (): void => {
      if (document.hidden || !document.hasFocus() || (sent && !unread.get().has(id))) return;
      sent = true;
      markTask(team, id, { mark: "read", since }).catch(() => {
        sent = false;
      });
    };
    mark();
    const listening = new AbortController();
    addEventListener("focus", mark, listening);
    document.addEventListener("visibilitychange", mark, listening);
    return () => listening.abort();
  }, [team, id, since, isOffline]);
}
