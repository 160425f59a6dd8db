import type { UseMutationResult } from "@tanstack/react-query";
import { GitFork } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { useStore } from "../sync/store.ts";
import { taskList } from "../sync/team.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNote } from "../ui/problem.tsx";

/** Forks at a turn, by default the newest that has ended, and opens the fork. */
export function useFork(task: string): UseMutationResult<unknown, Error, { turn?: number }> {
  const [, navigate] = useLocation();
  return useCommand(task, async (envelope, body: { turn?: number }) => {
    const askedFrom = location.pathname;
    // Copying a long conversation can outlast any deadline.
    const fork = await client.call("POST /teams/:team/tasks/:task/forks", { ...envelope, signal: undefined, body });
    if (location.pathname === askedFrom) navigate(`/tasks/${fork.id}`);
  });
}

export function ForkButton({ task, turn }: { task: string; turn: number }): ReactNode {
  const fork = useFork(task);
  return (
    <div className="min-w-0 text-xs">
      <Button
        look="quiet"
        icon={GitFork}
        busy={fork.isPending}
        className="font-normal! *:size-3.5"
        onClick={() => fork.mutate({ turn })}
      >
        {t("Fork from here")}
      </Button>
      <ErrorNote error={fork.error} />
    </div>
  );
}

export function ForkedFrom({ task, turn }: NonNullable<Task["forkedFrom"]>): ReactNode {
  const title = useStore(taskList)?.tasks.find(({ id }) => id === task)?.title;
  return (
    <Link href={`/tasks/${task}`} className="flex min-h-control min-w-0 items-center gap-1.5 rounded-sm hover:text-ink">
      <GitFork className="size-3.5" />
      <span className="truncate">
        {title
          ? t("Forked from turn {turn} of “{title}”", { turn, title })
          : t("Forked from turn {turn} of another task", { turn })}
      </span>
    </Link>
  );
}
