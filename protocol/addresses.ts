import { isChatId } from "./ids.ts";

export const PANELS = [
  "summary",
  "changes",
  "files",
  "approvals",
  "agents",
  "background",
  "network",
  "servers",
  "hooks",
  "calls",
] as const;
export type PanelName = (typeof PANELS)[number];

/** What a task's page shows. It is in the address, so it can be linked to and Back undoes it. */
export type TaskView = {
  panel?: PanelName | undefined;
  /** In the changes panel. With neither, the whole task. */
  turn?: number | undefined;
  edit?: string | undefined;
  /** In the changes or the files panel. */
  file?: string | undefined;
  line?: number | undefined;
  /** The position of an entry to bring into view. */
  entry?: number | undefined;
  /** A request to bring into view. */
  request?: string | undefined;
};

/** The page of a task, or of a chat. */
export function taskHref(task: string, view: TaskView = {}): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(view)) if (value !== undefined) search.set(name, String(value));
  const path = `/${isChatId(task) ? "chats" : "tasks"}/${task}`;
  return search.size > 0 ? `${path}?${search}` : path;
}

/** The page that takes a signed-in person on to a port of a task. */
export const previewHref = (task: string, port: number): string => `/tasks/${task}/preview/${port}`;

export function environmentHref(name: string): string {
  return `/environments/${encodeURIComponent(name)}`;
}

export const buildHref = (environment: string, build: string): string =>
  `${environmentHref(environment)}?build=${build}`;

/** An environment's cases, with one run's table or else the newest. */
export const casesHref = (environment: string, run?: number): string =>
  `${environmentHref(environment)}?run=${run ?? "newest"}`;

/** For somebody who is elsewhere, and may have another team open. */
export const taskLink = ({ origin, team }: { origin: string; team: string }, task: string): string =>
  `${origin}${taskHref(task)}?team=${team}`;
