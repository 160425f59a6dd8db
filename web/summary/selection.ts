import { useLocation, useSearchParams } from "wouter";

/** Whether the summary is open. It is in the address, so Back closes it. */
export function useSummaryOpen(task: string): [boolean, (open: boolean) => void] {
  const [search] = useSearchParams();
  const [, navigate] = useLocation();
  return [search.has("summary"), (open) => navigate(`/tasks/${task}${open ? "?summary" : ""}`, { replace: !open })];
}
