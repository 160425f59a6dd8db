import { useLocation, useSearchParams } from "wouter";
import { PANELS, type TaskView, taskHref } from "../../protocol/addresses.ts";

export * from "../../protocol/addresses.ts";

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
