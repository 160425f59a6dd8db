import { useInfiniteQuery } from "@tanstack/react-query";
import { Archive } from "lucide-react";
import type { ReactNode } from "react";
import { Page } from "../frame/page.tsx";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Empty, Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { RestoreButton } from "./restore-button.tsx";
import { TaskRow } from "./task-list.tsx";

const ROUTE = "GET /teams/:team/tasks";

export default function ArchivedPage(): ReactNode {
  const team = useTeam();
  const query = useInfiniteQuery({
    queryKey: [ROUTE, team, "archived"],
    queryFn: ({ pageParam, signal }) =>
      client.call(ROUTE, { team, signal, query: { archived: "true", cursor: pageParam || undefined } }),
    initialPageParam: "",
    getNextPageParam: (page) => page.next,
  });
  const tasks = query.data?.pages.flatMap((page) => page.tasks);

  return (
    <Page title="Archived tasks">
      {!tasks && <Pending query={query} />}
      {tasks?.length === 0 && (
        <Empty icon={Archive} title="Nothing is archived">
          Archive a task from its menu. It leaves the list, and keeps its conversation and files.
        </Empty>
      )}
      {tasks && tasks.length > 0 && (
        <div className="flex flex-col gap-3">
          <ul className="-ml-2 flex flex-col gap-1">
            {tasks.map((task) => (
              <TaskRow key={task.id} task={task} action={<RestoreButton task={task.id} />} />
            ))}
          </ul>
          <ErrorNote error={query.error} />
          {query.hasNextPage && (
            <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
              Show more
            </Button>
          )}
        </div>
      )}
    </Page>
  );
}
