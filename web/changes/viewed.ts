import { useMutation } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { client } from "../sync/client.ts";
import { queryClient, refresh, useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { type Bench, versionOf } from "./source.ts";

const ROUTE = "GET /teams/:team/tasks/:task/viewed";

/** A mark shows at once, and goes again if the edge does not take it. */
export function useBench(task: Task): [Bench, Error | null] {
  const address = { team: useTeam(), task: task.id };
  const viewed = useRead(ROUTE, address).data?.viewed;
  const { mutate, error } = useMutation({
    async mutationFn(body: { path: string; version: string | null }) {
      const queryKey = [ROUTE, address];
      void queryClient.cancelQueries({ queryKey });
      queryClient.setQueriesData({ queryKey }, { viewed: { ...viewed, [body.path]: body.version ?? "" } });
      await client.call("PUT /teams/:team/tasks/:task/viewed", { ...address, body });
    },
    onError: () => refresh(ROUTE),
  });
  const bench = useMemo(
    (): Bench => ({
      task,
      viewed: viewed ?? {},
      markViewed: (file, isViewed) => mutate({ path: file.path, version: isViewed ? versionOf(file) : null }),
    }),
    [task, viewed, mutate],
  );
  return [bench, error];
}
