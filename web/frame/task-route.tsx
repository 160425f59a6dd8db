import type { ReactNode } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { client } from "../sync/client.ts";
import { useJournal } from "../sync/journal.ts";
import { useTeam } from "../sync/session.ts";
import { deferred } from "./deferred.tsx";

const TaskPage = deferred(() => import("../conversation/task-page.tsx"));

/** The socket opens here, so that the conversation and the code that draws it arrive side by side. */
export function TaskRoute({ id }: { id: string }): ReactNode {
  const journal = useJournal<Task>(client.url("GET /teams/:team/tasks/:task/socket", { team: useTeam(), task: id }));
  return <TaskPage id={id} journal={journal} />;
}

/** Fetches that code at the first sign that it will be needed: the address, a pointer on a task, or a prompt. */
export function anticipateTaskPage(): void {
  if (location.pathname.startsWith("/tasks/")) {
    TaskPage.preload();
    return;
  }
  const listening = new AbortController();
  function notice({ type, target }: Event): void {
    if (!(target instanceof Element) || !target.closest(type === "input" ? "textarea" : 'a[href^="/tasks/"]')) return;
    listening.abort();
    TaskPage.preload();
  }
  for (const type of ["pointerover", "focusin", "input"]) addEventListener(type, notice, { signal: listening.signal });
}
