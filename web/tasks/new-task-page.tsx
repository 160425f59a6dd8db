import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Environment } from "../../protocol/environments.ts";
import { Page } from "../frame/page.tsx";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { taskList } from "../sync/team.ts";
import { useRoomForSidebar } from "../ui/media.ts";
import { Pending } from "../ui/placeholder.tsx";
import { NewTaskForm } from "./new-task-form.tsx";
import { TaskRow } from "./task-row.tsx";

const RECENT_TASKS = 6;

function SetupReminder({ published }: { published: Environment[] }): ReactNode {
  const model = useRead("GET /teams/:team/model", { team: useTeam() });
  const missing = [
    model.data?.connection === null && "connect a model",
    published.every((environment) => environment.published?.scriptedModel) && "publish an environment",
  ].filter(Boolean);
  if (missing.length === 0) return null;
  return (
    <Link href="/guide" className="flex min-h-control items-center gap-2 rounded-md px-1 text-soft hover:text-ink">
      To work on your own code, {missing.join(" and ")}.
      <ArrowRight className="size-3.5 text-accent" />
    </Link>
  );
}

/** Stands in for the sidebar on a phone. */
function RecentTasks(): ReactNode {
  const tasks = useStore(taskList)?.tasks.slice(0, RECENT_TASKS);
  return (
    <section className="mt-4">
      <h2 className="text-xs font-medium text-soft">Recent tasks</h2>
      <ul className="-mx-2 mt-1">
        {tasks?.map((task) => (
          <TaskRow key={task.id} task={task} />
        ))}
      </ul>
    </section>
  );
}

export function NewTaskPage(): ReactNode {
  const query = useRead("GET /teams/:team/environments", { team: useTeam() });
  const wide = useRoomForSidebar();
  const published = query.data?.environments.filter((environment) => environment.published);
  return (
    <Page title="New task">
      {published ? (
        <div className="flex flex-col gap-3 md:mt-[18vh]">
          <h2 className="mb-1 text-xl font-semibold tracking-tight md:px-1">What should Codex work on?</h2>
          <NewTaskForm environments={published} />
          <SetupReminder published={published} />
          {!wide && <RecentTasks />}
        </div>
      ) : (
        <Pending query={query} />
      )}
    </Page>
  );
}
