import { view } from "../../protocol/follow.ts";
import type { TaskPage, TaskSummary } from "../../protocol/tasks.ts";
import type { TeamMessage } from "../../protocol/team.ts";
import { client } from "./client.ts";
import { queryClient, refresh, refreshEnvironments } from "./queries.ts";
import { watchSocket } from "./sockets.ts";
import { createStore } from "./store.ts";

/** A reconnect that is quicker than this is not worth a banner. */
const OFFLINE_AFTER_MS = 1000;

export const taskList = createStore<TaskPage | undefined>(undefined);
export const offline = createStore(false);

/** Keeps the task list, and everything read about environments, live. The returned function stops that. */
export function followTeam(team: string): () => void {
  let following = true;
  let offlineTimer: ReturnType<typeof setTimeout> | undefined;

  function onStatus(connected: boolean): void {
    if (!following) return;
    if (connected) {
      // Whatever was read or failed before the gap may be out of date.
      if (offlineTimer !== undefined) void queryClient.invalidateQueries();
      clearTimeout(offlineTimer);
      offlineTimer = undefined;
      offline.set(false);
      return;
    }
    offlineTimer ??= setTimeout(() => offline.set(true), OFFLINE_AFTER_MS);
    // A browser does not say why a socket was refused, and an ended session is one reason.
    void refresh("GET /account");
  }

  const url = client.url("GET /teams/:team/socket", { team });
  const close = watchSocket(view<TeamMessage>({ url, onStatus }, receive));
  return () => {
    following = false;
    clearTimeout(offlineTimer);
    close();
    taskList.set(undefined);
    offline.set(false);
  };
}

function receive(message: TeamMessage): void {
  if (message.type === "task") {
    place(message.task.id, message.task.archived ? [] : [message.task]);
  } else if (message.type === "deleted") {
    place(message.id, []);
  } else {
    if (message.type === "snapshot") taskList.set({ tasks: message.tasks, next: message.next });
    // A snapshot counts too: a change just before the subscription was announced to nobody.
    void refreshEnvironments();
  }
}

/** Puts `rows` in the place of a task's row. */
function place(id: string, rows: TaskSummary[]): void {
  const list = taskList.get();
  if (!list) return;
  const others = list.tasks.filter((task) => task.id !== id);
  taskList.set({ ...list, tasks: merge(others, rows) });
  // Whatever leaves or joins this list may have joined or left the archive.
  if (rows.length === 0 || others.length === list.tasks.length) void refresh("GET /teams/:team/tasks");
}

export async function loadMoreTasks(team: string): Promise<void> {
  const cursor = taskList.get()?.next;
  if (!cursor) return;
  const page = await client.call("GET /teams/:team/tasks", { team, query: { cursor } });
  const list = taskList.get();
  if (list?.next === cursor) taskList.set({ tasks: merge(page.tasks, list.tasks), next: page.next });
}

function merge(older: TaskSummary[], newer: TaskSummary[]): TaskSummary[] {
  const replaced = new Set(newer.map((task) => task.id));
  const kept = older.filter((task) => !replaced.has(task.id));
  return [...newer, ...kept].sort((first, second) => second.updatedAt - first.updatedAt);
}
