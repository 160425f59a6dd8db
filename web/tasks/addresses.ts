import { useLocation, useSearchParams } from "wouter";

export const PANELS = ["summary", "changes", "files", "approvals", "agents", "background"] as const;
export type PanelName = (typeof PANELS)[number];

/** What a task's page shows. It is in the address, so it can be linked to and Back undoes it. */
export type TaskView = {
  panel?: PanelName | undefined;
  /** In the changes panel. Without it, the whole task. */
  turn?: number | undefined;
  /** In the changes or the files panel. */
  file?: string | undefined;
  line?: number | undefined;
  /** The position of an entry to bring into view. */
  entry?: number | undefined;
  /** A request to bring into view. */
  request?: string | undefined;
};

export function taskHref(task: string, view: TaskView = {}): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(view)) if (value !== undefined) search.set(name, String(value));
  return search.size > 0 ? `/tasks/${task}?${search}` : `/tasks/${task}`;
}

export function useTaskView(task: string): [TaskView, (next: TaskView, options?: { replace: boolean }) => void] {
  const [search] = useSearchParams();
  const [, navigate] = useLocation();
  const whole = (name: string): number | undefined =>
    /^[1-9]\d*$/.test(search.get(name) ?? "") ? Number(search.get(name)) : undefined;
  const view = {
    panel: PANELS.find((name) => name === search.get("panel")),
    turn: whole("turn"),
    file: search.get("file") ?? undefined,
    line: whole("line"),
    entry: whole("entry"),
    request: search.get("request") ?? undefined,
  };
  return [view, (next, options) => navigate(taskHref(task, next), options)];
}
