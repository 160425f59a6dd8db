import type { ReactNode } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { client } from "../sync/client.ts";
import { useJournal } from "../sync/journal.ts";
import { useSession } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { deferred } from "./deferred.tsx";

const TaskPage = deferred(() => import("../conversation/task-page.tsx"));
const LookInOtherTeams = deferred(() => import("../session/other-teams.tsx"), null);

/** The socket opens here, so that the conversation and the code that draws it arrive side by side. */
export function TaskRoute({ id }: { id: string }): ReactNode {
  const { account, team } = useSession();
  const journal = useJournal<Task>(client.url("GET /teams/:team/tasks/:task/socket", { team: team.id, task: id }));
  const wasRefused = useStore(journal.dropped) && !journal.head.get();
  return (
    <>
      <TaskPage id={id} journal={journal} />
      {wasRefused && account.teams.length > 1 && <LookInOtherTeams task={id} />}
    </>
  );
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
