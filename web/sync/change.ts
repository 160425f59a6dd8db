import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import type { RouteName } from "../../protocol/api.ts";
import { withDeadline } from "./commands.ts";
import { refresh } from "./queries.ts";

/** A request under a deadline. It counts as done once the routes that it makes `stale` have been read again. */
export function useChange<Result>(
  send: (signal: AbortSignal) => Promise<Result>,
  stale: RouteName[],
  onDone?: (result: Result) => void,
  deadlineMs?: number,
): UseMutationResult<Result, Error, void> {
  return useMutation({
    async mutationFn() {
      const result = await withDeadline(send, deadlineMs);
      await refresh(...stale);
      return result;
    },
    onSuccess: onDone,
    // An answer may hold a secret, which should not outlive its dialog.
    gcTime: 0,
  });
}
